package io.cairn.protocol.transport;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.google.protobuf.ByteString;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Hello;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** However bytes are cut into reads, the decoder must find in them what a plain reading of the whole stream finds. */
class FrameDecoderFuzzTest {
    private static final String MALFORMED = "malformed";
    /** May follow an input, so that a short one can have a payload that is read straight into its own buffer. */
    private static final byte[] FILLER = new byte[40_000];

    static {
        new Random(1).nextBytes(FILLER);
    }

    static Stream<Arguments> corpus() {
        byte[] hello = Hello.newBuilder().setCluster("c").build().toByteArray();
        return Stream.of(
                        frame(0, hello.length, 0).put(hello),
                        frame(1, hello.length, 2)
                                .put(hello)
                                .putShort((short) 7)
                                .put(frame(3, 0, 0).flip()),
                        frame(2, 3, 0).put(new byte[] {-1, -1, -1}),
                        frame(3, 0, FILLER.length - 100),
                        frame(5, 0, 0),
                        frame(1, (8 << 10) + 1, 0),
                        frame(1, Frame.MAX_HEADER_BYTES + 1, 0),
                        frame(1, 0, Frame.MAX_PAYLOAD_BYTES),
                        frame(1, -1, -1))
                .map(stream -> ByteString.copyFrom(stream.flip()).toByteArray())
                .flatMap(stream -> Stream.of(
                        Arguments.of(stream, false, false, (short) 1),
                        Arguments.of(stream, true, false, (short) 5),
                        Arguments.of(stream, true, true, (short) 9000)));
    }

    @MethodSource("corpus")
    @FuzzTest
    void anyStreamGivesItsFramesAndAtMostOneRefusal(byte[] input, boolean authenticated, boolean filled, short cut) {
        byte[] start = input == null ? new byte[0] : input;
        byte[] stream = ByteBuffer.allocate(start.length + (filled ? FILLER.length : 0))
                .put(start)
                .put(FILLER, 0, filled ? FILLER.length : 0)
                .array();
        int bytesPerRead = Math.max(Math.abs(cut), 1 + stream.length / 200);

        assertThat(decode(stream, authenticated, bytesPerRead)).isEqualTo(readPlainly(stream, authenticated));
    }

    @SuppressWarnings("deprecation") // This is how Netty's own read loops get their buffers.
    private static List<String> decode(byte[] stream, boolean authenticated, int bytesPerRead) {
        FrameDecoder decoder = new FrameDecoder();
        if (authenticated) {
            decoder.authenticated();
        }
        Receiver receiver = new Receiver();
        EmbeddedChannel channel = new EmbeddedChannel(decoder, receiver);
        var buffers = channel.config().getRecvByteBufAllocator().newHandle();
        List<ByteBuf> reads = new ArrayList<>();
        for (int at = 0; at < stream.length; ) {
            ByteBuf read = buffers.allocate(channel.alloc());
            int count = Math.min(Math.min(bytesPerRead, read.writableBytes()), stream.length - at);
            reads.add(read.writeBytes(stream, at, count));
            channel.pipeline().fireChannelRead(read);
            at += count;
        }
        channel.finishAndReleaseAll();
        assertThat(reads).as("buffers that were not released").noneMatch(read -> read.refCnt() > 0);
        return receiver.seen;
    }

    @SuppressWarnings("EnumOrdinal") // On the wire, a kind is its place in the list.
    private static List<String> readPlainly(byte[] stream, boolean authenticated) {
        List<String> seen = new ArrayList<>();
        for (ByteBuffer in = ByteBuffer.wrap(stream); in.remaining() >= Frame.PREFIX_BYTES; ) {
            int kind = Byte.toUnsignedInt(in.get());
            long id = in.getLong();
            long header = Integer.toUnsignedLong(in.getInt());
            long payload = Integer.toUnsignedLong(in.getInt());
            if (kind >= Frame.KINDS.size()
                    || header > (authenticated ? Frame.MAX_HEADER_BYTES : 8 << 10)
                    || payload > (authenticated ? Frame.MAX_PAYLOAD_BYTES : 0)) {
                seen.add(MALFORMED);
                break;
            }
            if (header + payload > in.remaining()) {
                break;
            }
            byte[] message = new byte[(int) header];
            byte[] bytes = new byte[(int) payload];
            in.get(message).get(bytes);
            Frame plain = new Frame(Frame.KINDS.get(kind), id, message, Unpooled.wrappedBuffer(bytes));
            seen.add(describe(plain));
        }
        return seen;
    }

    private static String describe(Frame frame) {
        String header;
        try {
            header = frame.header(Hello.parser()).toString();
        } catch (CairnException e) {
            header = e.code().name();
        }
        int payload = Arrays.hashCode(ByteBufUtil.getBytes(frame.payload));
        return frame.kind + " " + frame.id + " " + frame.size + " " + header + " " + payload;
    }

    private static ByteBuffer frame(int kind, int headerBytes, int payloadBytes) {
        return ByteBuffer.allocate(64)
                .put((byte) kind)
                .putLong(1)
                .putInt(headerBytes)
                .putInt(payloadBytes);
    }

    private static final class Receiver extends ChannelInboundHandlerAdapter {
        final List<String> seen = new ArrayList<>();

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            Frame frame = (Frame) message;
            seen.add(describe(frame));
            frame.payload.release();
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            seen.add(CairnException.from(cause).code() == ErrorCode.MALFORMED ? MALFORMED : cause.toString());
        }
    }
}
