package dev.outrigger.cli.terminal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Aligned columns. A title that starts with {@code >} aligns its column to the right. Empty columns are left out. */
public final class Table {
    private static final String GAP = "  ";

    private final List<String> titles;
    private final List<List<Text>> rows = new ArrayList<>();

    public Table(String... titles) {
        this.titles = List.of(titles);
    }

    public void row(Text... cells) {
        rows.add(List.of(cells));
    }

    public void row(String... cells) {
        rows.add(Arrays.stream(cells).map(Text::of).toList());
    }

    public void print(Screen screen) {
        List<Text> header = titles.stream()
                .map(title -> Tone.FAINT.of(title.replace(">", "")))
                .toList();
        int[] widths = new int[titles.size()];
        Arrays.setAll(widths, column -> {
            int widest =
                    rows.stream().mapToInt(row -> row.get(column).width()).max().orElse(0);
            return widest == 0 ? 0 : Math.max(widest, header.get(column).width());
        });
        if (!rows.isEmpty() && header.stream().anyMatch(title -> title.width() > 0)) {
            screen.line(align(header, widths));
        }
        rows.forEach(row -> screen.line(align(row, widths)));
    }

    private Text align(List<Text> cells, int[] widths) {
        Text line = Text.EMPTY;
        for (int column = 0; column < widths.length; column++) {
            if (widths[column] > 0) {
                Text cell = cells.get(column);
                String padding = " ".repeat(widths[column] - cell.width());
                line = titles.get(column).startsWith(">")
                        ? line.then(GAP + padding).then(cell)
                        : line.then(GAP).then(cell).then(padding);
            }
        }
        return line;
    }
}
