package io.cairn.cli.copy;

import io.cairn.cli.os.ThisProcess;
import java.io.IOException;
import picocli.CommandLine.Option;

/** What put and get have in common. */
final class CopyOptions {
    static final String STANDARD_STREAM = "-";
    static final String EXISTS = "it exists already. Add -f to replace it.";
    static final String NEEDS_RECURSION = "it is a directory. Add -r to copy it.";
    static final String SPECIAL = "it is a device, pipe or socket. To copy those, use 'cp -a' on a mount.";
    static final int PIECE_BYTES = 1 << 20;
    /** A directory keeps these permissions while it is being filled. */
    static final int OWNER_ACCESS = 0700;

    private static final int SET_IDS = 06000;

    @Option(
            names = {"-r", "-R", "--recursive"},
            description = "Make the target itself a copy of the tree, with modes, times and symbolic links")
    boolean recursive;

    @Option(
            names = {"-f", "--force"},
            description = "Replace files that exist")
    boolean force;

    /** A copy belongs to the caller, so another user's setuid program must not stay one. */
    int modeOfCopy(int mode, int owner) throws IOException {
        if (!recursive) {
            return mode & 0777;
        }
        boolean foreignProgram = (mode & SET_IDS) != 0 && owner != ThisProcess.uid();
        return mode & (foreignProgram ? 01777 : 07777);
    }
}
