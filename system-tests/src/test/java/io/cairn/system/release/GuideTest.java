package io.cairn.system.release;

import static io.cairn.system.release.Lab.Network.BACK;
import static io.cairn.system.release.Lab.Network.FRONT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.cairn.system.release.Lab.Host;
import io.cairn.system.release.Lab.Network;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The cluster that the operator's guide makes from the release archive: six machines in three racks, and a client. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("ci")
class GuideTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final long FILE_BYTES = 16 << 20;
    private static final String NAME = "name-of-a-secret-file";
    private static final String CONTENT = "content-of-a-secret-file";
    private static final String IN_THE_CLEAR = "sent-in-the-clear";
    private static final int RECORDS = 60;

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path root;

    private static final List<Host> nodes = new ArrayList<>();
    private static Lab lab;
    private static Host client;
    private static Guide guide;

    @BeforeAll
    static void followTheGuide() throws Exception {
        Archive.require();
        String unfitness = Lab.unfitness();
        if (!unfitness.isEmpty()) {
            Archive.skip(unfitness);
        }
        lab = new Lab(root);
        client = lab.add("client", 100, FRONT);
        Map<String, Host> hosts = new HashMap<>(Map.of(client.name, client));
        for (int number = 1; number <= 6; number++) {
            nodes.add(lab.add("node" + number, number, FRONT, BACK));
            hosts.put(nodes.getLast().name, nodes.getLast());
        }
        guide = new Guide(lab, hosts);
        guide.follow();
        awaitCalm();
    }

    @AfterAll
    static void end() throws IOException {
        if (lab != null) {
            lab.close();
        }
    }

    @Test
    @Order(1)
    void aFileIsReplicatedOnTheSecondNetworkAloneAndNeitherShowsItsNameOrContent() throws Exception {
        for (Network network : Network.values()) {
            lab.switchRoom.start(
                    "tcpdump -Z root -n -U -B 131072 -i %1$s -w %1$s.pcap & echo $! >%1$s.pid; wait"
                            .formatted(network.bridge),
                    network.bridge + ".out");
            awaitInCapture(network, IN_THE_CLEAR + "-before");
        }
        long front = bytesSent(FRONT);
        long back = bytesSent(BACK);

        writeFile(NAME);

        // On a busy machine a node may drop out for a moment, and get its copy later.
        await().atMost(PATIENCE).until(() -> bytesSent(BACK) - back > 2 * FILE_BYTES);
        assertThat(bytesSent(FRONT) - front).isLessThan(FILE_BYTES / 2);
        nodes.getLast().run("cairn cat /%s | cmp - %s/%1$s".formatted(NAME, client.home));
        for (Network network : Network.values()) {
            String capture = awaitInCapture(network, IN_THE_CLEAR + "-after");
            lab.switchRoom.run("kill $(cat %s.pid)".formatted(network.bridge));
            assertThat((long) capture.length()).isGreaterThan(FILE_BYTES / 2);
            assertThat(List.of(NAME, CONTENT)).noneMatch(capture::contains);
        }
    }

    @Test
    @Order(2)
    void cuttingOffTheManagersRackLosesNothingAndItIsRepairedOnTheSecondNetwork() throws Exception {
        int leader = Integer.parseInt(awaitCalm().get("manager").getAsString().substring("node".length())) - 1;
        List<Host> rack = nodes.subList(leader / 2 * 2, leader / 2 * 2 + 2);
        Process writer = client.start("""
                mkdir records /mnt/cairn/records
                for ((i = 0; ; i++)); do
                  [[ -e enough ]] && exit
                  echo "record $i" | tee records/$i | dd of=/mnt/cairn/records/$i conv=fsync status=none
                  echo ${EPOCHREALTIME/./} >>times
                  sleep 0.01
                done
                """, "writer.out");
        awaitRecords(writer, 5);

        lab.cutOff(rack);
        awaitRecords(writer, times().size() + RECORDS);
        client.run("touch enough");
        assertThat(writer.waitFor()).isZero();
        writeFile("missed");
        nodes.get((leader + 2) % nodes.size())
                .run("cairn get -r / copy; for name in records missed %s; do diff -r {copy,%s}/$name; done"
                        .formatted(NAME, client.home));
        List<Long> times = times();
        long pause = IntStream.range(1, times.size())
                .mapToLong(i -> times.get(i) - times.get(i - 1))
                .max()
                .orElseThrow();
        System.out.printf("Cutting off a rack paused the client for %.1f s.%n", pause / 1e6);

        long front = bytesSent(FRONT);
        long back = bytesSent(BACK);
        lab.reconnect(rack);
        awaitCalm();
        assertThat(bytesSent(FRONT) - front).isLessThan(FILE_BYTES / 2);
        assertThat(bytesSent(BACK) - back).isGreaterThan(FILE_BYTES);
    }

    @Test
    @Order(3)
    void anOperatorsMistakesAreNamed() throws Exception {
        Host first = nodes.getFirst();
        String usedToken = guide.jobs.get("node2").command().split(" ", -1)[4];

        assertThat(client.refusal("cairn node run")).contains("there is no node", "--join");
        assertThat(client.refusal("cairn node run --join " + usedToken)).contains("used");
        assertThat(first.refusal("cairn init")).contains("has a node already");
        assertThat(first.refusal("cairn node run --rack z")).contains("is in use by process");
    }

    @Tag("slow")
    @Test
    @Order(4)
    void aNodeStartsAgainWithItsUsedTokenAndAtAnotherAddress() throws Exception {
        move(6);

        assertThat(nodes.getLast().home.resolve(Guide.NODE_OUTPUT)).content().containsOnlyOnce("Joined");
    }

    @Test
    @Order(5)
    @Tag("slow")
    @Timeout(600)
    void theMountFollowsAllNodesToOtherAddresses() throws Exception {
        for (int number = 1; number <= 5; number++) {
            move(number);
            writeFile("after-" + number);
        }

        nodes.getFirst().run("cairn fsck --data");
    }

    /** The new address is 10 higher. */
    private static void move(int number) throws Exception {
        Host node = nodes.get(number - 1);
        Guide.Job job = guide.jobs.get(node.name);
        node.run("kill $(cat .cairn/node/node.lock)");
        job.process().waitFor();
        String address = FRONT.prefix + (number + 10);
        node.run("ip address flush %1$s; ip address add %2$s/24 dev %1$s".formatted(FRONT.device, address));
        node.start(job.command() + " --address " + address, Guide.NODE_OUTPUT);
        awaitStatus(
                nodes.get(number % nodes.size()),
                status -> isCalm(status) && status.toString().contains(address + ":7400"));
    }

    private static void writeFile(String name) throws Exception {
        client.run("head -c %d <(yes %s) | tee %3$s >/mnt/cairn/%3$s".formatted(FILE_BYTES, CONTENT, name));
    }

    /** Sends words between two nodes until the capture has them, and so all that went before. */
    private static String awaitInCapture(Network network, String words) {
        Path file = lab.switchRoom.home.resolve(network.bridge + ".pcap");
        return await().atMost(PATIENCE)
                .until(
                        () -> {
                            nodes.getFirst().run("echo %s >/dev/udp/%s2/9".formatted(words, network.prefix));
                            return Files.exists(file) ? Files.readString(file, ISO_8859_1) : "";
                        },
                        capture -> capture.contains(words));
    }

    private static void awaitRecords(Process writer, int count) throws IOException {
        await().atMost(PATIENCE).until(() -> !writer.isAlive() || times().size() >= count);
        assertThat(writer.isAlive())
                .as(Files.readString(client.home.resolve("writer.out")))
                .isTrue();
    }

    /** When each record was acknowledged, in microseconds. */
    private static List<Long> times() throws IOException {
        Path file = client.home.resolve("times");
        return Files.exists(file)
                ? Files.readAllLines(file).stream().map(Long::valueOf).toList()
                : List.of();
    }

    private static long bytesSent(Network network) throws Exception {
        long sum = 0;
        for (Host node : nodes) {
            sum += node.bytesSent(network);
        }
        return sum;
    }

    private static JsonObject awaitCalm() {
        return awaitStatus(nodes.getFirst(), GuideTest::isCalm);
    }

    private static JsonObject awaitStatus(Host asked, Predicate<JsonObject> wanted) {
        return await().atMost(PATIENCE).pollInterval(Duration.ofMillis(500)).until(() -> status(asked), wanted);
    }

    private static JsonObject status(Host asked) throws Exception {
        return JsonParser.parseString(asked.run("cairn status --json")).getAsJsonObject();
    }

    /** No problem is named only once all copies are spread over the racks. */
    private static boolean isCalm(JsonObject status) {
        List<String> racks = status.getAsJsonArray("nodes").asList().stream()
                .map(JsonElement::getAsJsonObject)
                .map(node -> node.get("rack").getAsString())
                .toList();
        return racks.equals(List.of("a", "a", "b", "b", "c", "c"))
                && status.get("health").getAsString().equals("ok")
                && status.getAsJsonArray("problems").isEmpty()
                && status.get("repairingGroups").getAsInt() == 0;
    }
}
