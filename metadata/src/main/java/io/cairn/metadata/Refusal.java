package io.cairn.metadata;

import static io.cairn.protocol.wire.ErrorCode.EACCES;
import static io.cairn.protocol.wire.ErrorCode.EBUSY;
import static io.cairn.protocol.wire.ErrorCode.EEXIST;
import static io.cairn.protocol.wire.ErrorCode.EFBIG;
import static io.cairn.protocol.wire.ErrorCode.EINVAL;
import static io.cairn.protocol.wire.ErrorCode.EIO;
import static io.cairn.protocol.wire.ErrorCode.EISDIR;
import static io.cairn.protocol.wire.ErrorCode.ELOOP;
import static io.cairn.protocol.wire.ErrorCode.ENAMETOOLONG;
import static io.cairn.protocol.wire.ErrorCode.ENOENT;
import static io.cairn.protocol.wire.ErrorCode.ENOTDIR;
import static io.cairn.protocol.wire.ErrorCode.ENOTEMPTY;
import static io.cairn.protocol.wire.ErrorCode.EPERM;
import static io.cairn.protocol.wire.ErrorCode.ESTALE;
import static io.cairn.protocol.wire.ErrorCode.INTERNAL;

import com.google.protobuf.ByteString;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import java.io.UncheckedIOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Why a request is refused. Refusals are everyday answers, so they carry no stack trace. */
final class Refusal extends Exception {
    private static final long serialVersionUID = 1;
    private static final Logger LOG = LoggerFactory.getLogger(Refusal.class);

    private final ErrorCode code;

    Refusal(ErrorCode code, String cause) {
        super(cause, null, false, false);
        this.code = code;
    }

    /** With the words that the C library has for the code. */
    static Refusal of(ErrorCode code) {
        return new Refusal(code, describe(code));
    }

    /** With those words, and a detail after them. */
    static Refusal of(ErrorCode code, String detail) {
        return new Refusal(code, describe(code) + " (" + detail + ")");
    }

    /** Logs a failing disk or a bug, and words it for the caller. */
    static Refusal unexpected(RuntimeException thrown) {
        LOG.error("A metadata operation failed", thrown);
        return new Refusal(
                thrown instanceof UncheckedIOException ? EIO : INTERNAL,
                "the metadata shard failed: " + thrown.getMessage() + ". Its node's log has the details.");
    }

    /** A name as it may appear in a message: nothing in it can act on a terminal or split a log line. */
    static String quote(ByteString name) {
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
            default -> code.name();
        };
    }

    ErrorCode code() {
        return code;
    }

    Answer answer() {
        return Answer.newBuilder()
                .setFailure(Failure.newBuilder().setCode(code).setMessage(getMessage()))
                .build();
    }
}
