package io.cairn.bench.driver;

import io.cairn.cli.bench.Subject;
import java.io.IOException;
import java.util.EnumSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/** A Hadoop {@link FileSystem}, asked to keep Cairn's promise. As a program, it drives the configured one. */
record HadoopSubject(FileSystem files) implements Subject {
    private static final short REPLICAS = 3;
    private static final int BUFFER_BYTES = 128 << 10;

    static void main() throws IOException {
        Driver.serve(new HadoopSubject(FileSystem.get(new Configuration())));
    }

    @Override
    public Output create(String name) throws IOException {
        Path path = new Path(name);
        // SYNC_BLOCK syncs each block as it is finished, the last one at close. That is cheaper than hsync and close.
        FSDataOutputStream out = files.create(
                path,
                FsPermission.getFileDefault(),
                EnumSet.of(CreateFlag.CREATE, CreateFlag.SYNC_BLOCK),
                BUFFER_BYTES,
                REPLICAS,
                files.getDefaultBlockSize(path),
                null);
        return new Output() {
            @Override
            public void write(byte[] bytes) throws IOException {
                out.write(bytes);
            }

            @Override
            public void sync() throws IOException {
                out.hsync();
            }

            @Override
            public void close() throws IOException {
                out.close();
            }
        };
    }

    @Override
    public Input read(String path) throws IOException {
        FSDataInputStream in = files.open(new Path(path), BUFFER_BYTES);
        return new Input() {
            @Override
            public int read(byte[] bytes) throws IOException {
                return in.readNBytes(bytes, 0, bytes.length);
            }

            @Override
            public void close() throws IOException {
                in.close();
            }
        };
    }

    @Override
    public RandomInput open(String path) throws IOException {
        FSDataInputStream in = files.open(new Path(path), BUFFER_BYTES);
        return new RandomInput() {
            @Override
            public void read(byte[] bytes, long position) throws IOException {
                in.readFully(position, bytes);
            }

            @Override
            public void close() throws IOException {
                in.close();
            }
        };
    }

    @Override
    public long stat(String path) throws IOException {
        return files.getFileStatus(new Path(path)).getLen();
    }

    @Override
    public int list(String directory) throws IOException {
        return files.listStatus(new Path(directory)).length;
    }

    @Override
    public void createDirectory(String path) throws IOException {
        require(files.mkdirs(new Path(path)), "create", path);
    }

    @Override
    public void rename(String from, String to) throws IOException {
        require(files.rename(new Path(from), new Path(to)), "rename", from);
    }

    @Override
    public void delete(String path) throws IOException {
        require(files.delete(new Path(path), false), "delete", path);
    }

    @Override
    public void close() throws IOException {
        files.close();
    }

    private static void require(boolean done, String verb, String path) throws IOException {
        if (!done) {
            throw new IOException("cannot " + verb + " " + path);
        }
    }
}
