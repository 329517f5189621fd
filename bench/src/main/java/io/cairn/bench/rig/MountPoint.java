package io.cairn.bench.rig;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Where a system's FUSE mount appears. */
public record MountPoint(Path path) {
    private static final Path FUSE = Path.of("/dev/fuse");

    /** Beside the site's directory, which holds only what the servers store. */
    public static MountPoint of(Site site) {
        return new MountPoint(site.directory().resolveSibling(site.directory().getFileName() + ".mount"));
    }

    public boolean isMounted() {
        try {
            return !Files.getAttribute(path, "unix:dev")
                    .equals(Files.getAttribute(path.resolve("..").normalize(), "unix:dev"));
        } catch (IOException _) {
            return false; // Mounted, but not yet answering.
        }
    }

    /**
     * Makes the kernel forget the names, attributes and pages of all closed files of this mount, and of no other file
     * system. A remount prunes the unused names, and FUSE keeps no inode that has none.
     */
    public void dropKernelCaches() throws IOException {
        ProcessBuilder remount = new ProcessBuilder("mount", "--internal-only", "-o", "remount", path.toString());
        if (remount.redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start()
                        .onExit()
                        .join()
                        .exitValue()
                != 0) {
            throw new IOException("cannot drop the kernel's caches of " + path);
        }
    }

    /** Those of some processes that serve a mount. */
    public static Processes daemonsAmong(Processes processes) {
        return new Processes(
                processes.all().stream().filter(MountPoint::hasFuseOpen).toList());
    }

    private static boolean hasFuseOpen(ProcessHandle process) {
        File[] descriptors = new File("/proc/" + process.pid() + "/fd").listFiles();
        return descriptors != null && Arrays.stream(descriptors).anyMatch(MountPoint::isFuse);
    }

    private static boolean isFuse(File descriptor) {
        try {
            return Files.readSymbolicLink(descriptor.toPath()).equals(FUSE);
        } catch (IOException _) {
            return false; // It was closed meanwhile.
        }
    }
}
