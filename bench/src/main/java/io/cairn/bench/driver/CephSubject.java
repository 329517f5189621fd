package io.cairn.bench.driver;

import static io.cairn.bench.driver.LibCephFs.check;
import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.cairn.cli.bench.Contents;
import io.cairn.cli.bench.Subject;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;

/** CephFS through its library. As a program, it drives the cluster whose settings it is given. */
public record CephSubject(MemorySegment mount) implements Subject {
    private static final int READ_ONLY = 0;
    private static final int CREATE_NEW = 01 | 0100 | 0200; // O_WRONLY, O_CREAT and O_EXCL.
    private static final int DIRECT = "aarch64".equals(System.getProperty("os.arch")) ? 0x10000 : 0x4000;
    private static final int BASIC_STATS = 0x7ff;
    private static final int STATX_BYTES = 128;
    private static final int STATX_SIZE_OFFSET = 32;
    private static final int DIRENT_BYTES = 280;

    /** Each thread's native memory, so that no call pays for an allocation. */
    private static final ThreadLocal<MemorySegment> SCRATCH =
            ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(Contents.BLOCK, Long.BYTES));

    static void main(String[] arguments) throws IOException {
        SegmentAllocator memory = scratch();
        MemorySegment result = memory.allocate(ADDRESS);
        check("/", () -> (int) LibCephFs.CREATE.invokeExact(result, NULL));
        MemorySegment mount = result.get(ADDRESS, 0);
        check(arguments[0], () -> (int) LibCephFs.CONF_READ_FILE.invokeExact(mount, memory.allocateFrom(arguments[0])));
        check("/", () -> (int) LibCephFs.MOUNT.invokeExact(mount, NULL));
        Driver.serve(new CephSubject(mount));
    }

    @Override
    public Output create(String path) throws IOException {
        File file = new File(path, CREATE_NEW);
        return new Output() {
            private long position;

            @Override
            public void write(byte[] bytes) throws IOException {
                position += file.write(bytes, position);
            }

            @Override
            public void sync() throws IOException {
                file.sync();
            }

            @Override
            public void close() throws IOException {
                file.sync();
                file.close();
            }
        };
    }

    /** Small files would never leave the client's cache. Larger ones keep it, for its reading ahead. */
    @Override
    public Input read(String path) throws IOException {
        File file = new File(path, stat(path) < Contents.BLOCK ? READ_ONLY | DIRECT : READ_ONLY);
        return new Input() {
            private long position;

            @Override
            public int read(byte[] bytes) throws IOException {
                int length = file.read(bytes, position);
                position += length;
                return length;
            }

            @Override
            public void close() throws IOException {
                file.close();
            }
        };
    }

    @Override
    public RandomInput open(String path) throws IOException {
        File file = new File(path, READ_ONLY);
        return new RandomInput() {
            @Override
            public void read(byte[] bytes, long position) throws IOException {
                if (file.read(bytes, position) < bytes.length) {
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
        SegmentAllocator memory = scratch();
        MemorySegment status = memory.allocate(STATX_BYTES, Long.BYTES);
        check(path, () -> (int) LibCephFs.STATX.invokeExact(mount, memory.allocateFrom(path), status, BASIC_STATS, 0));
        return status.get(JAVA_LONG, STATX_SIZE_OFFSET);
    }

    @Override
    public int list(String directory) throws IOException {
        SegmentAllocator memory = scratch();
        MemorySegment result = memory.allocate(ADDRESS);
        MemorySegment entry = memory.allocate(DIRENT_BYTES, Long.BYTES);
        MemorySegment status = memory.allocate(STATX_BYTES, Long.BYTES);
        check(directory, () -> (int) LibCephFs.OPENDIR.invokeExact(mount, memory.allocateFrom(directory), result));
        MemorySegment cursor = result.get(ADDRESS, 0);
        LibCephFs.Call next =
                () -> (int) LibCephFs.READDIRPLUS.invokeExact(mount, cursor, entry, status, BASIC_STATS, 0, NULL);
        int entries = -2; // Neither . nor .. counts.
        while (check(directory, next) > 0) {
            entries++;
        }
        check(directory, () -> (int) LibCephFs.CLOSEDIR.invokeExact(mount, cursor));
        return entries;
    }

    @Override
    public void createDirectory(String path) throws IOException {
        check(path, () -> (int) LibCephFs.MKDIR.invokeExact(mount, scratch().allocateFrom(path), 0755));
    }

    @Override
    public void rename(String from, String to) throws IOException {
        SegmentAllocator memory = scratch();
        check(from, () ->
                (int) LibCephFs.RENAME.invokeExact(mount, memory.allocateFrom(from), memory.allocateFrom(to)));
    }

    @Override
    public void delete(String path) throws IOException {
        check(path, () -> (int) LibCephFs.UNLINK.invokeExact(mount, scratch().allocateFrom(path)));
    }

    @Override
    public void close() throws IOException {
        check("/", () -> (int) LibCephFs.UNMOUNT.invokeExact(mount));
    }

    private static SegmentAllocator scratch() {
        return SegmentAllocator.slicingAllocator(SCRATCH.get());
    }

    /** An open file. The library moves all that it is asked to, unless the file ends. */
    private final class File {
        private final String path;
        private final int descriptor;

        File(String path, int flags) throws IOException {
            this.path = path;
            this.descriptor = check(path, () ->
                    (int) LibCephFs.OPEN.invokeExact(mount, scratch().allocateFrom(path), flags, 0644));
        }

        int read(byte[] bytes, long position) throws IOException {
            MemorySegment buffer = SCRATCH.get();
            int length = check(path, () ->
                    (int) LibCephFs.READ.invokeExact(mount, descriptor, buffer, (long) bytes.length, position));
            MemorySegment.copy(buffer, JAVA_BYTE, 0, bytes, 0, length);
            return length;
        }

        int write(byte[] bytes, long position) throws IOException {
            MemorySegment buffer = scratch().allocateFrom(JAVA_BYTE, bytes);
            return check(path, () ->
                    (int) LibCephFs.WRITE.invokeExact(mount, descriptor, buffer, buffer.byteSize(), position));
        }

        void sync() throws IOException {
            check(path, () -> (int) LibCephFs.FSYNC.invokeExact(mount, descriptor, 0));
        }

        void close() throws IOException {
            check(path, () -> (int) LibCephFs.CLOSE.invokeExact(mount, descriptor));
        }
    }
}
