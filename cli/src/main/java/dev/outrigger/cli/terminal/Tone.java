package dev.outrigger.cli.terminal;

/** How text looks where there is colour. Only the terminal's own palette is used, so it suits light and dark. */
public enum Tone {
    PLAIN(""),
    STRONG("1"),
    FAINT("2"),
    BAD("31"),
    GOOD("32"),
    WARNING("33"),
    ACCENT("36");

    private final String code;

    Tone(String code) {
        this.code = code;
    }

    public Text of(String text) {
        return Text.EMPTY.then(this, text);
    }

    String paint(String text) {
        return this == PLAIN ? text : "\u001b[" + code + "m" + text + "\u001b[0m";
    }
}
