package dev.outrigger.kubernetes.decode;

/** Input that is not what Kubernetes writes. The message never quotes the input's free text, which may be secret. */
public final class MalformedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public MalformedException(int line, String cause) {
        super("line " + line + ": " + cause);
    }
}
