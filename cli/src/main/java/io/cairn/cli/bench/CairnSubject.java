package io.cairn.cli.bench;

import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnInputStream;
import io.cairn.client.CairnOutputStream;
import io.cairn.client.CairnPath;
import io.cairn.client.ClientOptions;
import io.cairn.client.CreateOptions;
import io.cairn.client.Listing;
import io.cairn.client.RecordAppender;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/** Cairn through its Java API. Closing this closes the connection. The options make more like it. */
public record CairnSubject(Cairn cairn, ClientOptions options) implements Subject.Pipelined, Subject.Appending {
    @Override
    public Output create(String path) throws IOException {
        CairnOutputStream out = cairn.create(CairnPath.of(path));
        return new Output() {
            @Override
            public void write(byte[] bytes) throws IOException {
                out.write(bytes);
            }

            @Override
            public void sync() throws IOException {
                out.sync();
            }

            @Override
            public void close() throws IOException {
                out.close();
            }
        };
    }

    @Override
    public Appender appender(String path) throws IOException {
        RecordAppender appender = cairn.appender(CairnPath.of(path));
        return new Appender() {
            @Override
            public long append(byte[] record) throws IOException {
                return appender.append(record);
            }

            @Override
            public void close() throws IOException {
                appender.close();
            }
        };
    }

    @Override
    public Input read(String path) throws IOException {
        CairnInputStream in = cairn.read(CairnPath.of(path));
        return new Input() {
            @Override
            public int read(byte[] bytes) throws IOException {
                return in.readNBytes(bytes, 0, bytes.length);
            }

            @Override
            public void close() {
                in.close();
            }
        };
    }

    @Override
    public RandomInput open(String path) throws IOException {
        CairnFile file = cairn.open(CairnPath.of(path), Access.READ);
        return new RandomInput() {
            @Override
            public void read(byte[] bytes, long position) throws IOException {
                if (file.read(ByteBuffer.wrap(bytes), position) != bytes.length) {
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
        return cairn.stat(CairnPath.of(path)).size();
    }

    @Override
    public int list(String directory) throws IOException {
        Listing listing = cairn.list(CairnPath.of(directory));
        int entries = 0;
        while (listing.next() != null) {
            entries++;
        }
        return entries;
    }

    @Override
    public void createDirectory(String path) throws IOException {
        cairn.createDirectory(CairnPath.of(path));
    }

    @Override
    public void rename(String from, String to) throws IOException {
        cairn.rename(CairnPath.of(from), CairnPath.of(to));
    }

    @Override
    public void delete(String path) throws IOException {
        cairn.delete(CairnPath.of(path));
    }

    @Override
    public CompletableFuture<?> startCreate(String path) {
        return cairn.async().writeFile(CairnPath.of(path), new byte[0], CreateOptions.DEFAULT);
    }

    @Override
    public CompletableFuture<?> startStat(String path) {
        return cairn.async().stat(CairnPath.of(path));
    }

    @Override
    public void close() {
        cairn.close();
    }
}
