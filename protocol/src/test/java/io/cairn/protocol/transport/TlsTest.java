package io.cairn.protocol.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.tls.ClusterTrust;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Hello;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.Service;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.util.NetUtil;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TlsTest {
    private static final Duration PATIENT = Duration.ofSeconds(60);
    private static final Range PING = Range.getDefaultInstance();
    private static final Identity ALICE =
            Identity.newBuilder().setName("alice-the-analyst").build();

    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
    private final ClusterKey key = ClusterKey.generate().withTlsOnLoopback();
    private final Credential credential = key.issue(ALICE, List.of());
    private final EventLoop nodeLoop = EventLoops.start("node");
    private final EventLoop callerLoop = EventLoops.start("caller");
    private final Dialer dialer = new Dialer(callerLoop, credential);
    private Server server;
    private Endpoint endpoint;

    @BeforeEach
    void listen() throws IOException {
        server = new Server(new InetSocketAddress(NetUtil.LOCALHOST4, 0), key, now::get);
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
    void payloadsOfEverySizeComeBackWhole() {
        Random random = new Random(1);
        IdentityHashMap<ByteBuffer, CompletableFuture<ByteBuffer>> echoes = new IdentityHashMap<>();
        for (int i = 0; i < 200; i++) {
            byte[] bytes = new byte[i == 100 ? Frame.MAX_PAYLOAD_BYTES : random.nextInt(1 << random.nextInt(21))];
            random.nextBytes(bytes);
            echoes.put(ByteBuffer.wrap(bytes), echo(dialer, endpoint, bytes));
        }
        echoes.forEach((sent, echo) -> assertThat(echo.join()).isEqualTo(sent));
    }

    @Test
    void aPartOfAnAnswerEndsTheSilence() throws IOException {
        CompletableFuture<Long> answeredAt = new CompletableFuture<>();
        serve(call -> {
            answeredAt.complete(System.nanoTime());
            call.reply(ALICE, List.of(Unpooled.wrappedBuffer(new byte[1 << 20])));
        });
        try (Recorder relay = new Recorder(server.address(), 100_000)) {
            Endpoint slow = Endpoint.of(relay.address(), Service.SERVICE_STORAGE, 7);
            CompletableFuture<ByteBuffer> answer = echo(dialer, slow, new byte[0]);
            long since = answeredAt.join();

            await().until(() -> callerLoop
                    .submit(() -> System.nanoTime() - since > dialer.silenceNanos(slow))
                    .get());
            assertThat(answer).isNotDone();
        }
    }

    @Test
    void aPartOfAFileArrivesInItsPlaceAndIsReleased(@TempDir Path directory) throws IOException {
        byte[] bytes = new byte[3 * Pacer.BATCH_BYTES + 1000];
        new Random(2).nextBytes(bytes);
        FileChannel file = FileChannel.open(Files.write(directory.resolve("data"), bytes));
        int end = bytes.length - 5;
        serve(call -> call.reply(
                ALICE,
                List.of(
                        Unpooled.wrappedBuffer(bytes, 0, 7),
                        new FileSlice(file, 7, end - 7),
                        Unpooled.wrappedBuffer(bytes, end, 5))));

        assertThat(echo(dialer, endpoint, new byte[0]).join()).isEqualTo(ByteBuffer.wrap(bytes));
        await().until(() -> !file.isOpen());
    }

    @Test
    void aFileThatEndsTooSoonFailsTheCall(@TempDir Path directory) throws IOException {
        FileChannel file = FileChannel.open(Files.write(directory.resolve("data"), new byte[10]));
        serve(call -> call.reply(ALICE, List.of(new FileSlice(file, 0, 20))));

        assertThat(failureOf(credential, endpoint).code()).isEqualTo(ErrorCode.UNAVAILABLE);
        await().until(() -> !file.isOpen());
    }

    @Test
    void aFileIsReadOnlyAsFastAsTheSocketTakesIt(@TempDir Path directory) throws IOException {
        List<ChannelPromise> unsent = new ArrayList<>();
        EmbeddedChannel channel = new EmbeddedChannel(new ChannelOutboundHandlerAdapter() {
            @Override
            public void write(ChannelHandlerContext context, Object piece, ChannelPromise promise) {
                assertThat(((ByteBuf) piece).readableBytes()).isEqualTo(Pacer.BATCH_BYTES);
                ((ByteBuf) piece).release();
                unsent.add(promise);
            }
        });
        channel.pipeline().addLast(new Pacer(channel));
        FileChannel file = FileChannel.open(Files.write(directory.resolve("data"), new byte[8 * Pacer.BATCH_BYTES]));

        ChannelFuture written = channel.writeAndFlush(new FileSlice(file, 0, 8 * Pacer.BATCH_BYTES));
        assertThat(unsent).hasSize(1);
        unsent.get(0).setSuccess();
        assertThat(unsent).hasSize(2);

        channel.finishAndReleaseAll();
        assertThat(written.cause()).isInstanceOf(ClosedChannelException.class);
        assertThat(file.isOpen()).isFalse();
    }

    @Test
    void aRelayAtAnotherAddressCarriesCallsAndSeesNothing() throws IOException {
        byte[] content = "the quarterly figures".repeat(100).getBytes(UTF_8);
        try (Recorder relay = new Recorder(server.address())) {
            Endpoint relayed = Endpoint.of(relay.address(), endpoint.service(), endpoint.unit());
            assertThat(echo(dialer, relayed, content).join()).isEqualTo(ByteBuffer.wrap(content));

            assertThat(relay.seen())
                    .hasSizeGreaterThan(2 * content.length)
                    .doesNotContain("quarterly", ALICE.getName(), key.cluster());
        }
    }

    @Test
    void aSecondAddressServesTheSameUnits() throws IOException {
        InetSocketAddress second = server.listen(new InetSocketAddress(NetUtil.LOCALHOST4, 0));
        Endpoint there = Endpoint.of(second, endpoint.service(), endpoint.unit());
        assertThat(dialer.call(there, PING, Identity.parser(), PATIENT).join()).isEqualTo(ALICE);
    }

    @Test
    void anotherClustersCredentialIsRefused() {
        CairnException refusal =
                failureOf(ClusterKey.generate().withTlsOnLoopback().issue(ALICE, List.of()), endpoint);
        assertThat(refusal.code()).isEqualTo(ErrorCode.UNAUTHENTICATED);
        assertThat(refusal).hasMessageContaining("another cluster");
    }

    @Test
    void aCertificateIsNotTrustedForComingWithTheClustersAuthority() throws Exception {
        X509Certificate[] own = handshake(server);
        try (Server other = new Server(new InetSocketAddress(NetUtil.LOCALHOST4, 0), ClusterKey.generate())) {
            X509Certificate[] mixed = {handshake(other)[0], own[1]};
            ClusterTrust trust = new ClusterTrust(key.cluster());

            trust.checkServerTrusted(own, "EC");
            assertThatThrownBy(() -> trust.checkServerTrusted(mixed, "EC")).isInstanceOf(ClusterTrust.Stranger.class);
        }
    }

    @Test
    void aUserWhoCallsItselfANodeIsRefused() {
        ByteString node = ALICE.toBuilder().setNode(true).build().toByteString();
        Credential altered = new Credential(key.cluster(), List.of(), node, credential.secret(), true);
        assertThat(failureOf(altered, endpoint).code()).isEqualTo(ErrorCode.UNAUTHENTICATED);
    }

    @Test
    void aNodeThatDemandsTlsRefusesPlainText() {
        Credential plain = new Credential(key.cluster(), List.of(), credential.identity(), credential.secret(), false);
        assertThat(failureOf(plain, endpoint)).hasMessageContaining("takes no plain text");
    }

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, 127.0.0.9, true",
        "::1, ::1, true",
        "127.0.0.1, 192.0.2.1, false",
        "192.0.2.1, 127.0.0.1, false",
        "2001:db8::1, 2001:db8::2, false"
    })
    void plainTextIsAnsweredOnlyBetweenLoopbackAddresses(String node, String caller, boolean answered)
            throws IOException {
        EmbeddedChannel channel = new EmbeddedChannel() {
            @Override
            protected SocketAddress localAddress0() {
                return new InetSocketAddress(node, 7400);
            }

            @Override
            protected SocketAddress remoteAddress0() {
                return new InetSocketAddress(caller, 50_000);
            }
        };
        ClusterKey lenient = ClusterKey.generate();
        channel.pipeline().addLast(new Admission(server, lenient, new FrameDecoder()));
        byte[] hello = Hello.newBuilder().setCluster(lenient.cluster()).build().toByteArray();

        channel.writeInbound(new Frame(Frame.Kind.HANDSHAKE, Handshake.FORMAT, hello, Unpooled.EMPTY_BUFFER));

        assertThat(channel.isOpen()).isEqualTo(answered);
        channel.finishAndReleaseAll();
    }

    @Test
    void aCallerEncryptsForEveryAddressButLoopback() {
        Credential lenient = ClusterKey.generate().issue(ALICE, List.of());
        assertThat(Dialer.mustEncrypt(lenient, new InetSocketAddress(NetUtil.LOCALHOST4, 1)))
                .isFalse();
        assertThat(List.of(
                        new InetSocketAddress("192.0.2.1", 1),
                        new InetSocketAddress("0.0.0.0", 1),
                        InetSocketAddress.createUnresolved("localhost", 1)))
                .allMatch(address -> Dialer.mustEncrypt(lenient, address));
    }

    @Test
    void aBrowserThatTrustsTheAuthorityAcceptsTheCertificate() throws Exception {
        X509Certificate certificate = handshake(server)[0];
        assertThat(certificate.getSigAlgName()).isEqualTo("SHA256withECDSA");
        assertThat(certificate.getNotAfter()).isBefore(now.get().plus(Duration.ofDays(4)));
    }

    @Test
    void certificatesRenewUnderLoadWhicheverWayTheClockSteps() throws Exception {
        byte[] bytes = new byte[200_000];
        Set<X509Certificate> shown = new HashSet<>();
        for (int days : new int[] {1, 1, 400, -800, -2, 400}) {
            List<CompletableFuture<ByteBuffer>> echoes = new ArrayList<>();
            for (int i = 0; i < 20; i++) {
                echoes.add(echo(dialer, endpoint, bytes));
            }
            now.updateAndGet(time -> time.plus(Duration.ofDays(days)));
            try (Dialer newcomer = new Dialer(callerLoop, credential)) {
                echoes.add(echo(newcomer, endpoint, bytes));
                echoes.forEach(echo -> assertThat(echo.join()).isEqualTo(ByteBuffer.wrap(bytes)));
            }
            shown.add(handshake(server, new ClusterTrust(key.cluster()))[0]);
        }
        assertThat(shown).hasSize(6);
    }

    @Test
    void aNodeAdmitsNoRevocableCredentialUntilItHasCaughtUpAndThenNoRevokedOne() {
        Credential seven = key.issue(ALICE.toBuilder().setCredential(7).build(), List.of());
        assertThat(failureOf(seven, endpoint)).hasMessageContaining("cannot tell which credentials are revoked");

        server.revocations().update(List.of(Ranges.of(3, 7), Ranges.of(8, 9)));
        server.revocations().caughtUp();
        Queue<Call> held = new ConcurrentLinkedQueue<>();
        serve(held::add);
        try (Dialer user = new Dialer(callerLoop, seven)) {
            CompletableFuture<Range> open = user.call(endpoint, PING, Range.parser(), PATIENT);
            await().until(() -> !held.isEmpty());

            server.revocations().update(List.of(Ranges.of(3, 9)));
            assertThatThrownBy(open::join).hasMessageContainingAll("closed the connection", "has been revoked");
        }
        assertThat(failureOf(seven, endpoint).code()).isEqualTo(ErrorCode.UNAUTHENTICATED);
    }

    @Test
    void aJoinTokenReachesOnlyTheJoinServiceAndNobodyElseDoes() {
        Credential token = key.issue(Identity.newBuilder().setInvitation(5).build(), List.of());
        Endpoint join = Endpoint.of(server.address(), Service.SERVICE_JOIN, 0);
        server.serve(join.service(), 0, nodeLoop, call -> call.reply(PING));

        assertThat(failureOf(token, endpoint).code()).isEqualTo(ErrorCode.UNAUTHENTICATED);
        assertThat(failureOf(credential, join).code()).isEqualTo(ErrorCode.UNAUTHENTICATED);
    }

    /** With Java's own TLS and its usual checks of chain, dates and address. */
    private static X509Certificate[] handshake(Server node) throws Exception {
        KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
        authorities.load(null, null);
        byte[] pem = node.certificate().authorityPem().getBytes(UTF_8);
        authorities.setCertificateEntry(
                "cairn", CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(pem)));
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(authorities);
        return handshake(node, trust.getTrustManagers());
    }

    private static X509Certificate[] handshake(Server node, TrustManager... trust) throws Exception {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust, null);
        try (SSLSocket socket = (SSLSocket) context.getSocketFactory()
                .createSocket("127.0.0.1", node.address().getPort())) {
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
            socket.startHandshake();
            assertThat(socket.getSession().getProtocol()).isEqualTo("TLSv1.3");
            return Arrays.stream(socket.getSession().getPeerCertificates()).toArray(X509Certificate[]::new);
        }
    }

    private static CompletableFuture<ByteBuffer> echo(Dialer caller, Endpoint to, byte[] bytes) {
        return caller.call(to, PING, List.of(Unpooled.wrappedBuffer(bytes)), Identity.parser(), PATIENT)
                .thenApply(reply -> {
                    ByteBuffer echoed = ByteBuffer.wrap(ByteBufUtil.getBytes(reply.payload()));
                    reply.payload().release();
                    return echoed;
                });
    }

    private void serve(Handler handler) {
        server.serve(endpoint.service(), endpoint.unit(), nodeLoop, handler);
    }

    private CairnException failureOf(Credential shown, Endpoint to) {
        try (Dialer caller = new Dialer(callerLoop, shown)) {
            return CairnException.from(catchThrowable(
                    () -> caller.call(to, PING, Identity.parser(), PATIENT).join()));
        }
    }
}
