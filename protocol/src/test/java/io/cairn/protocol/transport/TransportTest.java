package io.cairn.protocol.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.AbstractParser;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.ExtensionRegistryLite;
import com.google.protobuf.Parser;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.Service;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.EventLoop;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransportTest {
    private static final Duration PATIENT = Duration.ofSeconds(60);
    private static final Range PING = Range.getDefaultInstance();
    private static final Identity ALICE =
            Identity.newBuilder().setName("alice").setUid(1000).build();

    private final ClusterKey key = ClusterKey.generate();
    private final EventLoop nodeLoop = EventLoops.start("node");
    private final EventLoop callerLoop = EventLoops.start("caller");
    private Server server;
    private Credential credential;
    private Dialer dialer;
    private Endpoint endpoint;

    @BeforeEach
    void listen() throws IOException {
        server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), key);
        credential = key.issue(ALICE, List.of(server.address()));
        dialer = new Dialer(callerLoop, credential);
        endpoint = Endpoint.of(server.address(), Service.SERVICE_STORAGE, 7);
        serve(call -> call.reply(call.caller(), List.of(call.payload().retain())));
    }

    @AfterEach
    void stop() {
        dialer.close();
        server.close();
        EventLoops.stop(nodeLoop);
        EventLoops.stop(callerLoop);
    }

    @Test
    void aNodeWhoseOwnCallsHaveBeenClosedIsOnlyUnavailable() {
        Dialer own = new Dialer(nodeLoop, credential);
        own.close();
        serve(call -> {
            var unused = own.call(endpoint, PING, Identity.parser(), PATIENT)
                    .whenComplete((reply, thrown) ->
                            call.fail(CairnException.from(thrown).failure()));
        });

        Throwable thrown = dialer.call(endpoint, PING, Identity.parser(), PATIENT)
                .handle((reply, failure) -> failure)
                .join();

        assertThat(CairnException.from(thrown).code()).isEqualTo(ErrorCode.UNAVAILABLE);
    }

    @Test
    void payloadsOfEverySizeComeBackWhole() {
        Random random = new Random(1);
        List<byte[]> sent = new ArrayList<>();
        List<CompletableFuture<Reply<Identity>>> replies = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            // The largest have no pooled buffer, and get one with room to spare.
            int size = i % 100 == 0 ? Frame.MAX_PAYLOAD_BYTES - i - 1 : random.nextInt(1 << random.nextInt(22));
            byte[] bytes = new byte[size];
            random.nextBytes(bytes);
            sent.add(bytes);
            replies.add(
                    dialer.call(endpoint, PING, List.of(Unpooled.wrappedBuffer(bytes)), Identity.parser(), PATIENT));
        }
        for (int i = 0; i < sent.size(); i++) {
            Reply<Identity> reply = replies.get(i).join();
            assertThat(ByteBuffer.wrap(ByteBufUtil.getBytes(reply.payload()))).isEqualTo(ByteBuffer.wrap(sent.get(i)));
            assertThat(reply.withoutPayload()).isEqualTo(ALICE);
        }
    }

    @Test
    void noticesArriveInOrderOnTheUnitsLoop() {
        Queue<Long> seen = new ConcurrentLinkedQueue<>();
        serve(call ->
                seen.add(nodeLoop.inEventLoop() ? call.request(Range.parser()).getStart() : -1));
        for (int i = 0; i < 5000; i++) {
            dialer.send(endpoint, Range.newBuilder().setStart(i).build(), List.of());
        }
        await().until(() -> seen.size() == 5000);
        assertThat(List.copyOf(seen)).isSorted().startsWith(0L);
    }

    @Test
    void aCallerWithTooMuchUnansweredIsHeldBackAndThenServed() {
        Queue<Call> held = new ConcurrentLinkedQueue<>();
        serve(held::add);
        List<CompletableFuture<Range>> replies = new ArrayList<>();
        for (int i = 0; i < 3000; i++) {
            replies.add(dialer.call(endpoint, PING, Range.parser(), PATIENT));
        }
        await().until(() -> held.size() >= 1024);
        assertThat(held).hasSize(1024);
        await().until(() -> {
            for (Call call; (call = held.poll()) != null; ) {
                call.reply(PING);
            }
            return replies.stream().allMatch(CompletableFuture::isDone);
        });
        assertThat(replies).noneMatch(CompletableFuture::isCompletedExceptionally);
    }

    @Test
    void refusalsKeepTheirCode() {
        serve(call -> Audience.NODES.require(call.caller()));
        assertThat(failureOf(dialer, PATIENT).code()).isEqualTo(ErrorCode.EPERM);
    }

    @Test
    void aCallEndsWhateverDecodingItsAnswerThrows() {
        Parser<Range> broken = new AbstractParser<>() {
            @Override
            public Range parsePartialFrom(CodedInputStream input, ExtensionRegistryLite extensions) {
                throw new NoClassDefFoundError("a library");
            }
        };
        assertThat(dialer.call(endpoint, PING, broken, PATIENT))
                .failsWithin(PATIENT)
                .withThrowableOfType(ExecutionException.class)
                .withCauseInstanceOf(NoClassDefFoundError.class);
    }

    @Test
    void silenceAMissingUnitAndAClosedPortAreUnavailable() {
        serve(call -> {});
        assertThat(failureOf(dialer, Duration.ofMillis(100)).code()).isEqualTo(ErrorCode.UNAVAILABLE);
        server.withdraw(endpoint.service(), endpoint.unit());
        assertThat(failureOf(dialer, PATIENT).code()).isEqualTo(ErrorCode.UNAVAILABLE);
        server.close();
        assertThat(failureOf(new Dialer(callerLoop, credential), PATIENT)).hasMessageContaining("is not running");
    }

    @Test
    void onlyTheClustersOwnUnalteredCredentialsGetIn() {
        Identity promoted = ALICE.toBuilder().setAdministrator(true).build();
        Credential altered =
                new Credential(key.cluster(), List.of(), promoted.toByteString(), credential.secret(), false);
        Credential foreign = ClusterKey.generate().issue(ALICE, List.of());
        for (Credential wrong : List.of(altered, foreign)) {
            assertThat(failureOf(new Dialer(callerLoop, wrong), PATIENT).code()).isEqualTo(ErrorCode.UNAUTHENTICATED);
        }
    }

    @Test
    void aPortInUseIsNamed() {
        assertThat(catchThrowable(() -> new Server(server.address(), key)))
                .hasMessageContaining(":" + server.address().getPort())
                .hasMessageContaining("choose another");
    }

    @ParameterizedTest
    @CsvSource({
        "71, 1, 0, 0, 'its kind, 71, is unknown'",
        "0, 1, 2000000000, 0, 'its header has 2000000000 bytes, and the limit is 8192'",
        "0, 1, 0, -1, its payload has 4294967295 bytes",
        "0, 9, 0, 0, it has wire format 9",
        "0, 1, 3, 0, its message cannot be decoded",
        "1, 1, 0, 0, must authenticate"
    })
    void aBadFrameIsRefusedWithItsReasonAndHarmsNobody(int kind, long id, int header, int payload, String reason)
            throws IOException {
        try (Socket socket =
                new Socket(server.address().getAddress(), server.address().getPort())) {
            ByteBuffer frame = ByteBuffer.allocate(20).put((byte) kind).putLong(id);
            frame.putInt(header).putInt(payload).put(new byte[] {-1, -1, -1});
            socket.getOutputStream().write(frame.array());
            DataInputStream in = new DataInputStream(socket.getInputStream());
            in.skipNBytes(Frame.PREFIX_BYTES);
            assertThat(Failure.parseFrom(in.readAllBytes()).getMessage()).contains(reason);
        }
        assertThat(dialer.call(endpoint, PING, Identity.parser(), PATIENT).join())
                .isEqualTo(ALICE);
    }

    @Test
    void anOversizedFrameIsRefusedAfterAuthenticationToo() {
        serve(call -> call.reply(PING, List.of(Unpooled.wrappedBuffer(new byte[Frame.MAX_PAYLOAD_BYTES + 1]))));
        assertThat(failureOf(dialer, PATIENT)).hasMessageContaining("the limit is " + Frame.MAX_PAYLOAD_BYTES);
    }

    private void serve(Handler handler) {
        server.serve(endpoint.service(), endpoint.unit(), nodeLoop, handler);
    }

    private CairnException failureOf(Dialer caller, Duration timeout) {
        return CairnException.from(catchThrowable(
                () -> caller.call(endpoint, PING, Range.parser(), timeout).join()));
    }
}
