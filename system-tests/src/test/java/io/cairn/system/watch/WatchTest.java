package io.cairn.system.watch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.cairn.cli.local.LocalNode;
import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.client.Monitor;
import io.cairn.client.RangeLock;
import io.cairn.node.NodeConfig;
import io.cairn.node.dashboard.Passes;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Revocations;
import io.cairn.protocol.wire.AddUser;
import io.cairn.protocol.wire.ClusterEvent;
import io.cairn.protocol.wire.DashboardPass.Scope;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.WatchReply;
import io.cairn.system.TestCluster;
import io.cairn.system.command.Shell;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Events, traces, metrics and the dashboard, on one cluster. The last tests break it, step by step. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class WatchTest {
    private static final List<String> VIEWS =
            List.of("", "metrics", "api/overview", "api/events", "api/files", "api/locate?path=/plain");
    private static final String MARKUP = "<img src=x onerror=document.title='run'>&amp;";
    private static final Identity ORDINARY =
            Identity.newBuilder().setName("bob").setUid(1234).build();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static Shell shell;
    private static TestCluster cluster;
    private static Cairn cairn;
    private static URI site;
    private static String token;

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        shell = new Shell(directory);
        cluster = TestCluster.start(shell.home(), 3);
        cairn = cluster.connect();
        site = URI.create(
                "http://127.0.0.1:" + (cluster.nodes().getFirst().address().getPort() + 80) + "/");
        token = cairn.monitor().token(Scope.DASHBOARD);
        write(CairnPath.of("/plain"));
    }

    @AfterAll
    static void stop() throws IOException {
        HTTP.close();
        cluster.close();
    }

    @Test
    void aTraceShowsOneWriteOnEachNodeThatItTouched() throws Exception {
        String id = shell.run("echo hello | cairn --trace put - /traced")
                .err()
                .strip()
                .replaceFirst(".* ", "");
        List<String> chain =
                cairn.locate(CairnPath.of("/traced")).objects().getFirst().nodes();

        List<JsonObject> steps = objects(patiently()
                .until(
                        () -> json(shell.run("cairn trace --json " + id).out()),
                        trace -> trace.getAsJsonArray("silent").isEmpty())
                .get("steps"));

        List<JsonObject> write = steps.stream()
                .filter(step -> text(step, "operation").equals("write")
                        && text(step, "result").equals("ok"))
                .toList();
        assertThat(write)
                .extracting(step -> text(step, "role") + " " + text(step, "node") + " " + text(step, "bytes"))
                .containsOnly(
                        "head " + chain.get(0) + " 6", "middle " + chain.get(1) + " 6", "tail " + chain.get(2) + " 6");
        assertThat(write).extracting(step -> text(step, "request")).containsOnly(text(write.getFirst(), "request"));
        assertThat(steps)
                .extracting(step -> text(step, "role") + " " + text(step, "operation"))
                .contains("shard create_file");
    }

    @Test
    void aSlowOperationNamesWhatItWaitsForAndWhoHoldsThat() throws Exception {
        CairnPath queue = CairnPath.of("/queue");
        write(queue);
        String holder = "admin (process %d on %s)"
                .formatted(
                        ProcessHandle.current().pid(),
                        Files.readString(Path.of("/proc/sys/kernel/hostname")).strip());
        try (CairnFile held = cairn.open(queue, Access.READ_WRITE);
                CairnFile wanted = cluster.connectAs(ORDINARY).open(queue, Access.READ)) {
            FutureTask<RangeLock> waiter = new FutureTask<>(() -> wanted.lock(0, 1, true));
            try (RangeLock _ = held.lock(0, 1, false)) {
                Thread.ofPlatform().daemon().start(waiter);

                patiently()
                        .untilAsserted(() -> assertThat(shell.ok("cairn status"))
                                .contains("set_lock of /queue by bob (process", "for a lock, held by " + holder));
                patiently()
                        .untilAsserted(() ->
                                assertThat(get("api/overview", token).body()).contains(holder));
            }
            waiter.get().close();
        }
        patiently()
                .untilAsserted(() ->
                        assertThat(cairn.monitor().activity().getSlowList()).isEmpty());
        patiently().untilAsserted(() -> assertThat(events()).anyMatch(event -> event.contains("held by " + holder)));
    }

    @Test
    void everyNodeGivesMetricsThatParseAndCountWhatItDid() throws Exception {
        String scraper = cairn.monitor().token(Scope.METRICS);
        for (int node = 0; node < 3; node++) {
            URI metrics = URI.create("http://127.0.0.1:" + (site.getPort() + node) + "/metrics");
            patiently()
                    .untilAsserted(() -> assertThat(
                                    get(metrics.toString(), scraper).body())
                            .containsPattern("cairn_request_bytes_total\\{role=\"(head|middle|tail)\"} [1-9]")
                            .contains(
                                    "cairn_cluster_nodes_up 3",
                                    "cairn_request_duration_seconds_bucket{role=\"shard\",le=\"+Inf\"}")
                            .satisfies(text -> assertThat(text.lines())
                                    .allMatch(
                                            line -> line.matches("# HELP \\w+ .+|# TYPE \\w+ (counter|gauge|histogram)"
                                                    + "|\\w+(\\{(\\w+=\"[^\"]*\",?)+})? [0-9.]+(E-?[0-9]+)?"))));
        }
        assertThat(get("api/files", scraper).statusCode()).isEqualTo(403);
    }

    @Test
    void statusGivesAnAddressThatOpensTheDashboardSignedIn() throws Exception {
        String address = patiently()
                .until(
                        () -> text(json(shell.ok("cairn status --json")), "dashboard"),
                        given -> given.startsWith(site.toString()));

        HttpResponse<String> page = get(address, "");

        assertThat(page.statusCode()).isEqualTo(200);
        assertThat(page.headers().firstValue("Referrer-Policy")).hasValue("no-referrer");
        assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
                .startsWith("default-src 'none';");
        assertThat(NodeConfig.load(cluster.nodes().getFirst().directory()).logFile())
                .content()
                .doesNotContain(address.replaceFirst(".*=", ""));
    }

    @Test
    void eachViewIsRefusedWithoutATokenAndToAnOrdinaryUser() throws Exception {
        ClusterKey key = ClusterKey.load(
                NodeConfig.load(cluster.nodes().getFirst().directory()).keyFile());
        String ordinary = new Passes(key.secret(), new Revocations(() -> {}), InstantSource.system())
                .issue(ORDINARY, Scope.DASHBOARD);
        for (String view : VIEWS) {
            patiently()
                    .untilAsserted(() ->
                            assertThat(get(view, token).statusCode()).as(view).isEqualTo(200));
            assertThat(get(view, "").statusCode()).as(view).isEqualTo(401);
            assertThat(get(view, token.substring(4)).statusCode()).as(view).isEqualTo(401);
            assertThat(get(view, ordinary).statusCode()).as(view).isEqualTo(403);
        }

        Monitor monitor = cluster.connectAs(ORDINARY).monitor();
        assertThatThrownBy(() -> monitor.events(Instant.EPOCH)).hasMessageContaining("administrator");
        assertThatThrownBy(() -> monitor.trace("9f3a61c2")).hasMessageContaining("administrator");
        assertThatThrownBy(monitor::activity).hasMessageContaining("administrator");
        assertThatThrownBy(() -> monitor.token(Scope.DASHBOARD)).hasMessageContaining("administrator");
        assertThatThrownBy(() -> monitor.token(Scope.METRICS)).hasMessageContaining("administrator");
    }

    @Test
    void aTokenEndsWithItsCredential(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("carol");
        cairn.users()
                .add(AddUser.newBuilder()
                        .setIdentity(Identity.newBuilder().setName("carol").setAdministrator(true))
                        .build())
                .save(file);
        String hers;
        try (Cairn carol = Cairn.connect(cluster.options().withCredential(file))) {
            hers = carol.monitor().token(Scope.METRICS);
        }
        patiently()
                .untilAsserted(
                        () -> assertThat(get("metrics", hers).statusCode()).isEqualTo(200));

        cairn.users().revoke("carol");

        patiently().untilAsserted(() -> assertThat(get("metrics", hers).body()).contains("revoked"));
    }

    @Test
    void badRequestsAreRefused() throws Exception {
        String signed = "Authorization: Bearer " + token + "\r\n";
        assertThat(statusOf("GET / HTTP/1.1\r\nHost: example.com\r\n" + signed)).isEqualTo("421");
        assertThat(statusOf("GET / HTTP/1.1\r\nHost: localhost:8000\r\n" + signed))
                .isEqualTo("200");
        assertThat(statusOf("POST /api/overview HTTP/1.1\r\nHost: localhost\r\n" + signed))
                .isEqualTo("405");
        assertThat(statusOf("GET /api/files?path=%zz HTTP/1.1\r\nHost: localhost\r\n" + signed))
                .isEqualTo("400");
        assertThat(statusOf("GET /assets/../Site.class HTTP/1.1\r\nHost: localhost\r\n" + signed))
                .isEqualTo("404");
        assertThat(statusOf("nonsense\r\n")).isEqualTo("400");
        assertThat(get("api/locate?path=/plain&from=-1", token).statusCode()).isEqualTo(400);
        assertThat(get("api/files?path=/absent", token).statusCode()).isEqualTo(404);
    }

    @Test
    @Order(Order.DEFAULT + 1)
    void theDashboardShowsNamesAsTextAndGoesOnWithoutTheManagersNode(@TempDir Path profile) throws Exception {
        CairnPath odd = CairnPath.of(new byte[] {'/', (byte) 0xc4, (byte) 0xe3, '%', '4', '1'});
        cairn.createDirectory(odd);
        write(odd.resolve(MARKUP));
        IntStream.range(100, 200)
                .mapToObj(number -> cairn.async().createDirectory(odd.resolve("d" + number), 0755))
                .toList()
                .forEach(made -> made.join());

        try (Browser browser = new Browser(profile)) {
            browser.open(site.toString());
            browser.awaitText("h1", "for administrators");

            browser.open(shell.ok("cairn dashboard --node " + cairn.status().getManager())
                    .strip());
            browser.awaitText("h1", "All 3 nodes are up, and all data has its full redundancy.");
            browser.awaitText("#latency .legend", "metadata");
            assertThat(browser.texts(".node h3")).containsExactly("node1", "node2", "node3");
            assertThat(browser.address()).doesNotContain("token");

            browser.follow("Files");
            browser.follow("\\xc4\\xe3%41");
            browser.follow("Next page");
            browser.awaitText("td", "d199");
            browser.follow("First page");
            browser.follow(MARKUP);
            browser.awaitText(
                    ".chain",
                    String.join(
                            "→",
                            cairn.locate(odd.resolve(MARKUP))
                                    .objects()
                                    .getFirst()
                                    .nodes()));
            assertThat(browser.texts(".crumbs .name")).endsWith(MARKUP);
            assertThat(browser.texts("main .view img")).isEmpty();

            String lost = browser.texts("#server").getFirst().replace("Served by ", "");
            nodeNamed(lost).kill();
            browser.awaitText("#banner", lost + " does not answer");
            browser.follow(browser.texts("#banner a").getFirst());
            browser.follow("Overview");
            browser.awaitText("h1", lost + " is down, but the cluster takes reads and writes.");
            assertThat(browser.texts(".node.down h3")).containsExactly(lost);
            browser.follow("Events");
            browser.awaitText("#log", lost + " is down: ");
            assertThat(browser.complaints()).isEmpty();
        }
    }

    @Test
    @Order(Order.DEFAULT + 2)
    void eventsOutliveTheNodeThatLoggedThem() throws Exception {
        if (running().size() == 3) {
            nodeNamed(cairn.status().getManager()).kill();
        }
        String lost = cluster.nodes().stream()
                .filter(node -> !node.isRunning())
                .findAny()
                .orElseThrow()
                .name();
        patiently().untilAsserted(() -> assertThat(events()).anyMatch(event -> event.startsWith(lost + " is down: ")));

        List<String> events = objects(JsonParser.parseString(shell.ok("cairn events --json --since 1h"))).stream()
                .map(event -> text(event, "message"))
                .toList();

        assertThat(events).anyMatch(event -> event.startsWith(lost + " now leads the manager"));
    }

    @Test
    @Order(Order.DEFAULT + 3)
    void aLogDiskThatHangsHoldsUpNoRequest() throws Exception {
        LocalNode node = running().getFirst();
        // Whoever opens a pipe waits for its other end.
        shell.ok("mkfifo pipe; mv pipe '" + node.directory().resolve("logs/requests.0") + "'");
        String id = cairn.monitor().traceThisClient();

        write(CairnPath.of("/regardless"));

        patiently().untilAsserted(() -> {
            WatchReply trace = cairn.monitor().trace(id);
            assertThat(trace.getSilentList()).contains(node.name());
            assertThat(trace.getStepsList())
                    .anyMatch(step -> step.getNode().equals(node.name())
                            && step.getOperation().equals("write"));
        });
    }

    @Test
    @Order(Order.DEFAULT + 4)
    void theDashboardGoesOnWithNoManagerAtAll(@TempDir Path profile) throws Exception {
        try (Browser browser = new Browser(profile)) {
            while (running().size() > 1) {
                running().getFirst().kill();
            }
            int port = running().getFirst().address().getPort() + NodeConfig.DASHBOARD_OFFSET;

            browser.open("http://127.0.0.1:" + port + "/?token=" + token);

            browser.awaitText("h1", "2 nodes are down, and the manager cannot be reached.");
            browser.awaitText("#latest", "node");
            assertThat(browser.texts(".node.up h3"))
                    .containsExactly(running().getFirst().name());
            assertThat(browser.complaints()).isEmpty();
        }
    }

    private static List<LocalNode> running() throws IOException {
        return cluster.nodes().stream().filter(LocalNode::isRunning).toList();
    }

    private static ConditionFactory patiently() {
        return await().atMost(Duration.ofSeconds(60)).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(300));
    }

    private static void write(CairnPath path) throws IOException {
        try (OutputStream out = cairn.create(path)) {
            out.write(new byte[1000]);
        }
    }

    private static LocalNode nodeNamed(String name) throws IOException {
        return cluster.nodes().stream()
                .filter(node -> node.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    private static List<String> events() throws IOException {
        return cairn.monitor().events(Instant.EPOCH).getEventsList().stream()
                .map(ClusterEvent::getMessage)
                .toList();
    }

    private static HttpResponse<String> get(String view, String bearer) throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(site.resolve(view));
        if (!bearer.isEmpty()) {
            request.header("Authorization", "Bearer " + bearer);
        }
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    /** For requests that Java's own client will not send. */
    private static String statusOf(String head) throws IOException {
        try (Socket socket = new Socket(site.getHost(), site.getPort())) {
            socket.getOutputStream().write((head + "\r\n").getBytes(ISO_8859_1));
            return new String(socket.getInputStream().readNBytes(12), ISO_8859_1).substring("HTTP/1.1 ".length());
        }
    }

    private static JsonObject json(String text) {
        return JsonParser.parseString(text).getAsJsonObject();
    }

    private static List<JsonObject> objects(JsonElement array) {
        return array.getAsJsonArray().asList().stream()
                .map(JsonElement::getAsJsonObject)
                .toList();
    }

    private static String text(JsonObject object, String field) {
        return object.has(field) ? object.get(field).getAsString() : "";
    }
}
