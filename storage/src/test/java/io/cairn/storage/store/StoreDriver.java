package io.cairn.storage.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.ObjectId;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.FileRegion;
import io.netty.util.ReferenceCounted;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Blocking calls on a store, for tests. */
public record StoreDriver(ObjectStore store, TestLoop loop) {
    public static final Stamp STAMP = new Stamp(1, 2, 3);

    public static byte[] randomBytes(int length, long seed) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    public static ObjectId object(long content) {
        return new ObjectId(1, content, 0, 0);
    }

    public static ObjectChange write(ObjectId object, long offset, byte[] bytes) {
        ByteBuf data = Unpooled.wrappedBuffer(bytes);
        return new ObjectChange.Write(object, offset, data, Checksums.of(offset, data), STAMP);
    }

    public static ObjectChange truncate(ObjectId object, long length) {
        return new ObjectChange.Truncate(object, length, STAMP);
    }

    /** Sends the parts as a transport would, and releases them. */
    public static byte[] drain(List<? extends ReferenceCounted> parts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (ReferenceCounted part : parts) {
            if (part instanceof FileRegion region) {
                send(region, out);
            } else {
                out.writeBytes(ByteBufUtil.getBytes((ByteBuf) part));
            }
            part.release();
        }
        return out.toByteArray();
    }

    /** Commits each change by itself, and waits until all are durable. */
    public void commit(ObjectChange... changes) {
        for (ObjectChange change : changes) {
            store.commit(List.of(change), List.of(), () -> {});
        }
        sync();
    }

    public void commit(RecordChange... records) {
        store.commit(List.of(), List.of(records), () -> {});
        sync();
    }

    public void sync() {
        AtomicBoolean durable = new AtomicBoolean();
        store.commit(List.of(), List.of(), () -> durable.set(true));
        if (store instanceof MemoryObjectStore memory) {
            memory.syncAll();
        }
        loop.runUntil(durable::get);
    }

    public <T> T await(Consumer<Consumer<T>> call) {
        List<T> answers = new ArrayList<>();
        call.accept(answers::add);
        loop.runUntil(() -> !answers.isEmpty());
        return answers.getFirst();
    }

    public ReadResult<List<ReferenceCounted>> readParts(ObjectId object, long offset, int length) {
        return await(answer -> store.read(object, offset, length, answer));
    }

    public ReadResult<ByteString> read(ObjectId object, long offset, int length) {
        return copied(readParts(object, offset, length));
    }

    public ReadResult<ByteString> readVerified(ObjectId object, long offset, int length) {
        return copied(this.<ReadResult<ByteBuf>>await(answer -> store.readVerified(object, offset, length, answer)));
    }

    /** The whole object, which must read the same both ways and so match its checksums. */
    public byte[] contentOf(ObjectId object) {
        ReadResult<ByteString> result = read(object, 0, ObjectStore.MAX_TRANSFER_LENGTH);
        assertThat(result)
                .isInstanceOf(ReadResult.Found.class)
                .isEqualTo(readVerified(object, 0, ObjectStore.MAX_TRANSFER_LENGTH));
        return ((ReadResult.Found<ByteString>) result).data().toByteArray();
    }

    /** An answer in a form that can be compared and need not be released. */
    public static ReadResult<ByteString> copied(ReadResult<?> result) {
        return switch (result) {
            case ReadResult.Found<?>(var stat, long offset, int length, var checksums, var data) -> {
                List<?> parts = data instanceof List<?> list ? list : List.of(data);
                byte[] bytes =
                        drain(parts.stream().map(ReferenceCounted.class::cast).toList());
                yield new ReadResult.Found<>(stat, offset, length, checksums, ByteString.copyFrom(bytes));
            }
            case ReadResult.Absent<?> _ -> new ReadResult.Absent<>();
            case ReadResult.Damaged<?>(var stat) -> new ReadResult.Damaged<>(stat);
            case ReadResult.Failed<?>(var cause) -> new ReadResult.Failed<>(cause);
        };
    }

    private static void send(FileRegion region, ByteArrayOutputStream out) {
        try {
            while (region.transferred() < region.count()) {
                region.transferTo(Channels.newChannel(out), region.transferred());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
