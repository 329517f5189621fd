package io.cairn.system.fault.rig;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;

/** An ext4 file system on a loop device, which is freed when it is unmounted. */
public final class Volume implements AutoCloseable {
    /** Exists only on the volume, so that a shutdown that names it can never hit another file system. */
    private static final String MARKER = "lost+found";

    private final Path image;
    private final Path root;
    private boolean mounted;

    Volume(Path root, long bytes) throws IOException {
        this.root = Files.createDirectory(root);
        this.image = root.resolveSibling(root.getFileName() + ".img");
        Kernel.run("truncate", "-s", bytes, image);
        Kernel.run("mkfs.ext4", "-q", "-b", 4096, "-m", 0, "-J", "size=16", "-E", "nodiscard", image);
        mount();
    }

    public Path root() {
        return root;
    }

    /** Drops all that was not synced. Every later access fails, until the volume is mounted again. */
    public void fail() {
        Kernel.run("xfs_io", "-x", "-r", "-c", "shutdown", root.resolve(MARKER));
    }

    /** Blocks every write until the result is closed. Until then, a process that has tried one cannot be killed. */
    Closeable hang() {
        Kernel.run("fsfreeze", "--freeze", root.resolve(MARKER));
        AtomicBoolean hung = new AtomicBoolean(true);
        return () -> {
            if (hung.getAndSet(false)) {
                Kernel.run("fsfreeze", "--unfreeze", root.resolve(MARKER));
            }
        };
    }

    /** No process may have a file open here. */
    public synchronized void remount() {
        unmount();
        // A mount namespace that anybody has made meanwhile has a copy of the mount. That would keep the failed file
        // system alive, and it would be mounted again as it is. Removing the directory ends all copies.
        Kernel.run("rmdir", root);
        Kernel.run("mkdir", root);
        mount();
    }

    /** Takes all free space but so many bytes, as another program might. It may be repeated. */
    public void fill(long leaving) throws IOException {
        long bytes = Files.getFileStore(root).getUsableSpace() - leaving;
        try {
            Kernel.run("fallocate", "-o", ballast().toFile().length(), "-l", Math.max(1, bytes), ballast());
        } catch (IllegalStateException e) {
            // The node writes too, and may have taken some of the space first.
            if (!e.getMessage().contains("No space left")) {
                throw e;
            }
        }
    }

    /** For good: a power cut that follows does not bring the ballast back. */
    public void unfill() throws IOException {
        Files.delete(ballast());
        Kernel.run("sync", root);
    }

    /** How fast one file is written and synced. */
    public double measureBytesPerSecond() throws IOException {
        int mebibytes = 256;
        long began = System.nanoTime();
        Kernel.run("dd", "if=/dev/zero", "of=" + ballast(), "bs=1M", "count=" + mebibytes, "conv=fsync");
        double seconds = (System.nanoTime() - began) / 1e9;
        unfill();
        return (mebibytes << 20) / seconds;
    }

    @Override
    public synchronized void close() throws IOException {
        unmount();
        Files.deleteIfExists(image);
    }

    private Path ballast() {
        return root.resolve("ballast");
    }

    private void mount() {
        Kernel.run("mount", "-o", "loop,noinit_itable", image, root);
        mounted = true;
    }

    private void unmount() {
        if (mounted) {
            Kernel.run("umount", root);
            mounted = false;
        }
    }
}
