package io.cairn.cli.command;

import io.cairn.cli.os.RawText;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;

/** Paths in Cairn, as command lines name them. */
public final class Paths {
    private Paths() {}

    public static CairnPath parse(String argument) {
        return CairnPath.of(RawText.encode(argument));
    }

    public static String text(CairnPath path) {
        return RawText.decode(path.toBytes());
    }

    public static CairnException cannot(String verb, CairnPath path, ErrorCode code, String reason) {
        return new CairnException(code, "cannot " + verb + " " + text(path) + ": " + reason);
    }

    /** The failure to create a path, with the next step if its directory is missing. */
    public static CairnException advisingMkdir(CairnPath target, CairnException failure) {
        return failure.code() != ErrorCode.ENOENT
                ? failure
                : new CairnException(
                        failure.code(),
                        "%s. Create its directory with 'cairn mkdir -p %s'."
                                .formatted(
                                        failure.getMessage(),
                                        text(target.parent().orElse(target))));
    }

    /** Whether the path leads to a directory, perhaps through symbolic links. */
    public static boolean isDirectory(Cairn cairn, CairnPath path) throws IOException {
        try {
            return cairn.stat(path).isDirectory();
        } catch (CairnException e) {
            return switch (e.code()) {
                case ENOENT, ENOTDIR, ELOOP -> false;
                default -> throw e;
            };
        }
    }
}
