package io.cairn.protocol;

import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import java.io.IOException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** A refusal or failure. The code is for programs and the message is for people. */
public final class CairnException extends IOException {
    private static final long serialVersionUID = 1;

    private final Failure failure;

    public CairnException(ErrorCode code, String message) {
        this(Failure.newBuilder().setCode(code).setMessage(message).build());
    }

    public CairnException(Failure failure) {
        super(failure.getMessage());
        this.failure = failure;
    }

    /** The failure behind what a future was completed with. Anything else is a bug, and becomes {@code INTERNAL}. */
    public static CairnException from(Throwable thrown) {
        if (thrown instanceof CairnException known) {
            return known;
        }
        Throwable cause = thrown.getCause();
        if (cause != null && (thrown instanceof CompletionException || thrown instanceof ExecutionException)) {
            return from(cause);
        }
        CairnException bug = new CairnException(ErrorCode.INTERNAL, "internal error: " + thrown);
        bug.initCause(thrown);
        return bug;
    }

    public ErrorCode code() {
        return failure.getCode();
    }

    /** The form that crosses the wire. */
    public Failure failure() {
        return failure;
    }
}
