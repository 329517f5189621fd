package io.cairn.bench.driver;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.cairn.bench.rig.MountPoint;
import io.cairn.bench.rig.Site;
import io.cairn.cli.bench.Subject;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/**
 * A directory, through ordinary file calls. As a program, it drives a new directory in the mount that it is given.
 *
 * <p>A trial never times the first file that it reads in order: that read either fills the servers' caches, or verifies
 * what the trial wrote. The kernel's caches are dropped before and after it, so that it and the timed reads both go
 * through the mount.
 */
public final class MountSubject implements Subject {
    private final Path root;
    private final Caches caches;
    private final AtomicBoolean firstRead = new AtomicBoolean();

    /** What stands between the calls and the file system. */
    public interface Caches {
        void drop() throws IOException;
    }

    public MountSubject(Path root, Caches caches) {
        this.root = root;
        this.caches = caches;
    }

    static void main(String[] arguments) throws IOException {
        MountPoint mount = new MountPoint(Path.of(arguments[0]));
        Path root = Files.createDirectory(mount.path().resolve(arguments[1]));
        MountSubject subject = new MountSubject(root, mount::dropKernelCaches);
        Driver.serve(subject, subject::beginTrial);
    }

    public static List<String> driverArguments(Site site, String directory) {
        return Site.program(MountSubject.class, MountPoint.of(site).path().toString(), directory);
    }

    void beginTrial() {
        firstRead.set(true);
    }

    @Override
    public Output create(String path) throws IOException {
        FileChannel file = FileChannel.open(resolve(path), CREATE_NEW, WRITE);
        return new Output() {
            @Override
            public void write(byte[] bytes) throws IOException {
                ByteBuffer buffer = ByteBuffer.wrap(bytes);
                while (buffer.hasRemaining()) {
                    file.write(buffer);
                }
            }

            @Override
            public void sync() throws IOException {
                file.force(true);
            }

            @Override
            public void close() throws IOException {
                try (file) {
                    sync();
                }
            }
        };
    }

    @Override
    public Input read(String path) throws IOException {
        boolean untimed = firstRead.getAndSet(false);
        if (untimed) {
            caches.drop();
        }
        FileChannel file = FileChannel.open(resolve(path));
        return new Input() {
            private long position;

            @Override
            public int read(byte[] bytes) throws IOException {
                int length = fill(bytes, file, position);
                position += length;
                return length;
            }

            @Override
            public void close() throws IOException {
                file.close();
                if (untimed) {
                    caches.drop();
                }
            }
        };
    }

    @Override
    public RandomInput open(String path) throws IOException {
        FileChannel file = FileChannel.open(resolve(path));
        return new RandomInput() {
            @Override
            public void read(byte[] bytes, long position) throws IOException {
                if (fill(bytes, file, position) < bytes.length) {
                    throw new EOFException(path + " ends before byte " + (position + bytes.length));
                }
            }

            @Override
            public void close() throws IOException {
                file.close();
            }
        };
    }

    @Override
    public long stat(String path) throws IOException {
        return Files.size(resolve(path));
    }

    @Override
    public int list(String directory) throws IOException {
        try (Stream<Path> entries = Files.walk(resolve(directory), 1)) {
            return Math.toIntExact(entries.skip(1).count());
        }
    }

    @Override
    public void createDirectory(String path) throws IOException {
        Files.createDirectory(resolve(path));
    }

    @Override
    public void rename(String from, String to) throws IOException {
        Files.move(resolve(from), resolve(to));
    }

    @Override
    public void delete(String path) throws IOException {
        Files.delete(resolve(path));
    }

    @Override
    public void close() {}

    private Path resolve(String path) {
        return root.resolve(path.substring(1));
    }

    /** Gives the number of bytes read, which is short only at the end of the file. */
    private static int fill(byte[] bytes, FileChannel file, long position) throws IOException {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        int length = 0;
        while (length >= 0 && buffer.hasRemaining()) {
            length = file.read(buffer, position + buffer.position());
        }
        return buffer.position();
    }
}
