package io.cairn.metadata.state;

import static io.cairn.protocol.wire.ErrorCode.E2BIG;
import static io.cairn.protocol.wire.ErrorCode.EAGAIN;
import static io.cairn.protocol.wire.ErrorCode.EIO;
import static io.cairn.protocol.wire.ErrorCode.ELSEWHERE;
import static io.cairn.protocol.wire.ErrorCode.ENOENT;
import static io.cairn.protocol.wire.ErrorCode.INTERNAL;
import static io.cairn.protocol.wire.ErrorCode.UNAVAILABLE;
import static io.cairn.protocol.wire.ErrorCode.WAITING;

import com.google.protobuf.ByteString;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.Referral;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Why a request is refused. Refusals are everyday answers, so they carry no stack trace. */
public final class Refusal extends Exception {
    private static final long serialVersionUID = 1;
    private static final Logger LOG = LoggerFactory.getLogger(Refusal.class);

    private final ErrorCode code;
    private final @Nullable Referral referral;

    public Refusal(ErrorCode code, String cause) {
        this(code, cause, null);
    }

    private Refusal(ErrorCode code, String cause, @Nullable Referral referral) {
        super(cause, null, false, false);
        this.code = code;
        this.referral = referral;
    }

    /** With the words that the C library has for the code. */
    public static Refusal of(ErrorCode code) {
        return new Refusal(code, describe(code));
    }

    /** With those words, and a detail after them. */
    public static Refusal of(ErrorCode code, String detail) {
        return new Refusal(code, describe(code) + " (" + detail + ")");
    }

    /** For what a check in the protocol has found. */
    public static Refusal of(CairnException failure) {
        return new Refusal(failure.code(), failure.failure().getMessage());
    }

    public static Refusal elsewhere(Referral referral) {
        return new Refusal(ELSEWHERE, "metadata shard " + referral.getShard() + " decides this", referral);
    }

    public static Refusal overloaded() {
        return new Refusal(UNAVAILABLE, "the metadata shard is overloaded; try again");
    }

    public static Refusal waiting() {
        return new Refusal(WAITING, "another client has yet to give up its hold on the file; try again");
    }

    /** Logs a failing disk or a bug, and words it for the caller. */
    public static Refusal unexpected(RuntimeException thrown) {
        LOG.error("A metadata operation failed", thrown);
        return new Refusal(
                thrown instanceof UncheckedIOException ? EIO : INTERNAL,
                "the metadata shard failed: " + thrown.getMessage() + ". Its node's log has the details.");
    }

    /** A name as it may appear in a message: nothing in it can act on a terminal or split a log line. */
    public static String quote(ByteString name) {
        return name.isEmpty() ? "'/'" : "'" + name.toStringUtf8().replaceAll("[\\p{Cc}\\p{Cf}]", "?") + "'";
    }

    private static String describe(ErrorCode code) {
        return switch (code) {
            case ENOENT -> "no such file or directory";
            case EEXIST -> "file exists";
            case ENOTDIR -> "not a directory";
            case EISDIR -> "is a directory";
            case ENOTEMPTY -> "directory not empty";
            case EACCES -> "permission denied";
            case EPERM -> "operation not permitted";
            case EINVAL -> "invalid argument";
            case ENAMETOOLONG -> "file name too long";
            case ELOOP -> "too many levels of symbolic links";
            case EBUSY -> "resource busy";
            case EFBIG -> "file too large";
            case ESTALE -> "stale file handle";
            case ENOSPC -> "no space left";
            case EDQUOT -> "disk quota exceeded";
            case EBADF -> "bad file descriptor";
            case EAGAIN -> "resource temporarily unavailable";
            case ENODATA -> "no such attribute";
            case E2BIG -> "argument too long";
            case ERANGE -> "out of range";
            case EROFS -> "read-only file system";
            case EOPNOTSUPP -> "operation not supported";
            default -> code.name();
        };
    }

    public ErrorCode code() {
        return code;
    }

    public Answer answer() {
        Failure.Builder failure = Failure.newBuilder().setCode(code).setMessage(getMessage());
        return Answer.newBuilder()
                .setFailure(referral == null ? failure : failure.setReferral(referral))
                .build();
    }
}
