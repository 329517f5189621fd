package io.cairn.mount.fuse;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.util.concurrent.DefaultEventExecutor;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The test plays the kernel, over a socket that keeps the borders of messages as the device does. */
class ConnectionTest {
    private static final int AF_UNIX = 1;
    private static final int SOCK_SEQPACKET = 5;

    private final DefaultEventExecutor loop = new DefaultEventExecutor();
    private final List<Call> calls = new ArrayList<>();
    private final List<Operation> operations = new ArrayList<>();
    private final List<CompletableFuture<Reply>> replies = new ArrayList<>();
    private final List<Boolean> listening = new ArrayList<>();
    private Connection connection;
    private int kernel;
    private long unique;

    @BeforeEach
    void connect() throws IOException {
        MemorySegment sockets = Arena.ofAuto().allocate(JAVA_INT, 2);
        Libc.call("cannot connect", "socketpair", AF_UNIX, SOCK_SEQPACKET, 0, sockets);
        kernel = sockets.getAtIndex(JAVA_INT, 0);
        FileSystem files = new FileSystem() {
            @Override
            public void begin(Handshake offer) {}

            @Override
            public CompletableFuture<Reply> serve(Call call, Operation operation) {
                calls.add(call);
                operations.add(operation);
                replies.add(new CompletableFuture<>());
                return replies.getLast();
            }
        };
        Device device = new Device(sockets.getAtIndex(JAVA_INT, 1), 1);
        connection = new Connection(device, loop, UnpooledByteBufAllocator.DEFAULT, files, listening::add);
    }

    @AfterEach
    void close() {
        onLoop(connection::close);
        Libc.close(kernel);
        loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();
    }

    @Test
    void anOlderKernelGetsOnlyWhatItOffersAndNeverTheWriteBackCache() throws IOException {
        int asyncRead = 1;
        int writeBackCache = 1 << 16;
        send(Opcode.INIT, body().putInt(7).putInt(31).putInt(0).putInt(asyncRead | writeBackCache));
        ByteBuffer answer = receive(0);
        assertThat(answer.remaining()).isEqualTo(64);
        assertThat(answer.getInt(12)).isEqualTo(asyncRead);
        assertThat(connection.begun()).isCompleted();
    }

    @Test
    void aKernelThatIsTooOldIsRefusedByName() throws IOException {
        send(Opcode.INIT, body().putInt(7).putInt(26).putLong(0));
        receive(Errno.EPROTO.number);
        assertThatThrownBy(connection.begun()::join).hasMessageContaining("FUSE 7.26");
    }

    @Test
    void aLongNameArrivesWholeAndAnAbsentOneIsAnEntryWithNoNode() throws IOException {
        ByteString name = ByteString.copyFromUtf8("n".repeat(255));
        send(Opcode.LOOKUP, body().put(name.toByteArray()).put((byte) 0));
        assertThat(operations).containsExactly(new Operation.Lookup(name));
        onLoop(() -> replies.getFirst().complete(new Reply.Entry(null, 1_500_000_000)));
        ByteBuffer entry = receive(0);
        assertThat(List.<Number>of(entry.remaining(), entry.getLong(0), entry.getLong(16), entry.getInt(32)))
                .containsExactly(128, 0L, 1L, 500_000_000);
    }

    @Test
    void whatWasReadIsSentFromAllItsPartsAndReleased() throws IOException {
        send(Opcode.READ, body().put(new byte[40]));
        ByteBuf data = Unpooled.wrappedBuffer(
                Unpooled.directBuffer().writeByte(1), Unpooled.buffer().writeByte(2));
        onLoop(() -> replies.getFirst().complete(new Reply.Data(data)));
        assertThat(receive(0)).isEqualTo(ByteBuffer.wrap(new byte[] {1, 2}));
        assertThat(data.refCnt()).isZero();
    }

    @Test
    void unansweredWritesKeepTheirDataAndTooManyStopTheReading() throws IOException {
        while (listening.isEmpty()) {
            send(
                    Opcode.WRITE,
                    body().put(new byte[16]).putInt(4).put(new byte[20]).putInt(operations.size()));
        }
        for (int i = 0; i < operations.size(); i++) {
            ByteBuf data = ((Operation.Write) operations.get(i)).data();
            assertThat(data.readIntLE()).isEqualTo(i);
            data.release();
        }
        onLoop(() -> replies.getFirst().complete(new Reply.Size(4)));
        assertThat(listening).containsExactly(false, true);
    }

    @Test
    void anInterruptOnlyMarksItsCallAndALateReplyIsTakenBack() throws IOException {
        send(Opcode.OPEN, body().putLong(0));
        send(Opcode.INTERRUPT, body().putLong(unique));
        assertThat(calls.getFirst().isInterrupted()).isTrue();
        onLoop(connection::refuse);
        receive(Errno.ENOTCONN.number);
        AtomicBoolean takenBack = new AtomicBoolean();
        calls.getFirst().ifUnheard(() -> takenBack.set(true));
        onLoop(() -> replies.getFirst().complete(new Reply.Opened(1, false, false)));
        assertThat(takenBack).isTrue();
    }

    private static ByteBuffer body() {
        return ByteBuffer.allocateDirect(512).order(ByteOrder.nativeOrder());
    }

    private void send(int opcode, ByteBuffer body) throws IOException {
        ByteBuffer request = body().putInt(40 + body.position()).putInt(opcode).putLong(++unique);
        request.position(40).put(body.flip()).flip();
        Libc.call("cannot send", "write", kernel, MemorySegment.ofBuffer(request), request.remaining());
        onLoop(connection::receive);
    }

    /** The body of the next reply, which must have this error. */
    private ByteBuffer receive(int errno) throws IOException {
        ByteBuffer reply = body();
        int length = Libc.call("cannot receive", "read", kernel, MemorySegment.ofBuffer(reply), reply.capacity());
        assertThat(List.of(reply.getInt(), reply.getInt())).containsExactly(length, -errno);
        return reply.slice(16, length - 16).order(ByteOrder.nativeOrder());
    }

    private void onLoop(Runnable task) {
        loop.submit(task).syncUninterruptibly();
    }
}
