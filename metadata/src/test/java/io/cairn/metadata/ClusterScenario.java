package io.cairn.metadata;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Referral;
import io.cairn.protocol.wire.Release;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs transcripts on a {@link TestCluster}, in the words of {@link Scenario}: {@code [user>] [@shard[!]] command [=>
 * facts]}. A request starts at shard 1 or at the one that is named, which {@code !} tells to decide it.
 *
 * <p>{@code place /d 2} moves a file or an empty directory, and {@code split /d 1,2} splits one. A command after {@code
 * start} is left running, and {@code then} gives the oldest of those a second to be answered. {@code lease}, {@code
 * cache}, {@code share}, {@code heard} and {@code release} are about the shard that the line names.
 *
 * <p>The further facts are {@code via} for the shards that the request was referred to, {@code hint} and {@code advice} as
 * {@code inode:path bytes}, {@code shard} of the attributes, and {@code calls} between shards.
 */
final class ClusterScenario {
    private static final Pattern LINE = Pattern.compile("(?:(\\w+)> +)?(?:@(\\d+)(!)? +)?(.*?)(?: +=> +(.*))?");

    final TestCluster cluster;
    private final Map<String, TestClient> clients = new HashMap<>();
    private final Map<String, Long> inodes = new HashMap<>();
    private final Queue<CompletableFuture<Answer>> started = new ArrayDeque<>();
    private long reserved;

    ClusterScenario(int shards, long seed) {
        cluster = new TestCluster(shards, seed);
        List.of(TestShard.ROOT, TestShard.NODE, TestShard.ALICE, TestShard.BOB).forEach(this::with);
    }

    /** With {@code /a} in shard 1, {@code /b} in 2, {@code /c} in 3 and {@code /s} split over those, all open to everybody. */
    static ClusterScenario spread(long seed) {
        return new ClusterScenario(3, seed).run("""
                mkdir /a mode: 0777
                mkdir /b mode: 0777
                mkdir /c mode: 0777
                mkdir /s mode: 0777
                place /b 2
                place /c 3
                split /s 1,2,3
                """);
    }

    static ClusterScenario spread(String transcript) {
        return spread(0).run(transcript);
    }

    ClusterScenario with(Identity user) {
        clients.put(user.getName(), new TestClient(cluster, user));
        return this;
    }

    TestClient client(String user) {
        return clients.get(user);
    }

    ClusterScenario run(String transcript) {
        transcript.lines().map(String::strip).filter(line -> !line.isEmpty()).forEach(this::runLine);
        return this;
    }

    /** Ends a test, by checking the {@link Invariants}. */
    void rest() {
        cluster.rest();
    }

    /** It is noted when it is made or first asked for, so it disturbs nobody later, and outlasts the path. */
    long inodeAt(String path) {
        return inodes.computeIfAbsent(path, client("node")::inodeAt);
    }

    private void runLine(String line) {
        Matcher parts = LINE.matcher(line);
        assertThat(parts.matches()).isTrue();
        TestClient client = client(requireNonNullElse(parts.group(1), "root"));
        int shard = Integer.parseInt(requireNonNullElse(parts.group(2), "1"));
        List<String> facts = perform(client, shard, parts.group(3) != null, substitute(parts.group(4)));
        List<String> expected =
                List.of(substitute(requireNonNullElse(parts.group(5), "ok")).split(" +"));
        Set<String> keys = expected.stream().map(fact -> fact.split("=", 2)[0]).collect(Collectors.toSet());
        assertThat(facts.stream().filter(fact -> !fact.contains("=") || keys.contains(fact.split("=", 2)[0])))
                .as(line)
                .containsAll(expected);
    }

    private List<String> perform(TestClient client, int shard, boolean here, String command) {
        String[] words = command.split(" +", 4);
        String rest = command.substring(words[0].length()).strip();
        switch (words[0]) {
            case "place" -> {
                Placing.move(cluster, client.inodeAt(words[1]), Integer.parseInt(words[2]));
                cluster.pass(Duration.ofMillis(100));
            }
            case "split" ->
                Placing.split(
                        cluster,
                        client.inodeAt(words[1]),
                        Stream.of(words[2].split(",")).map(Integer::valueOf).toList());
            case "wait" -> cluster.pass(Duration.parse("PT" + words[1] + "S"));
            case "crash" -> cluster.crash(shard, false, Duration.ZERO);
            case "cut", "mend" -> cluster.cutOff(shard, words[0].equals("cut"));
            case "lease" -> client.lease();
            case "start" ->
                started.add(client.send(shard, request(rest).setDecideHere(here).build()));
            case "heard" -> {
                cluster.pass(Duration.ofMillis(100));
                return client.pollers.get(shard).takeFacts();
            }
            case "then" -> {
                cluster.pass(Duration.ofSeconds(1));
                return started.element().isDone() ? Facts.of(started.remove().join()) : List.of("waits");
            }
            case "release" -> {
                Release release = client.pollers
                        .get(shard)
                        .release(Long.parseLong(words[1]), Interest.valueOf("INTEREST_" + words[2]));
                return ask(client, shard, MetadataRequest.newBuilder().addReleases(release));
            }
            default -> {
                List<String> facts = ask(client, shard, request(command).setDecideHere(here));
                if (words[0].matches("mkdir|create") && facts.contains("ok")) {
                    inodes.put(words[1], Long.valueOf(facts.get(1).replace("inode=", "")));
                }
                return facts;
            }
        }
        return List.of("ok");
    }

    private static MetadataRequest.Builder request(String command) {
        String[] words = command.split(" ", 2);
        return switch (words[0]) {
            case "cache" -> request(words[1]).setWant(Interest.INTEREST_CACHE);
            case "stale" -> request(words[1]).setStaleOk(true);
            case "share" -> request(words[1]).setWant(Interest.INTEREST_READ);
            default -> Commands.parse(command);
        };
    }

    private List<String> ask(TestClient client, int shard, MetadataRequest.Builder request) {
        int calls = cluster.peerCalls;
        Answer answer = cluster.await(client.send(shard, request.build()));
        MetadataReply reply = answer.getReply();
        reserved = reply.hasReserved() ? reply.getReserved().getStart() : reserved;
        List<String> facts = new ArrayList<>(Facts.of(answer));
        facts.add("via="
                + client.referrals.stream()
                        .map(referral -> referral.getShard() + (referral.getBinding() ? "!" : ""))
                        .collect(Collectors.joining(",")));
        facts.add("hint=" + (client.referrals.isEmpty() ? "none" : describe(client.referrals.getFirst())));
        facts.add("advice=" + (reply.hasAdvice() ? describe(reply.getAdvice()) : "none"));
        facts.add("shard=" + reply.getAttributes().getShard());
        facts.add("calls=" + (cluster.peerCalls - calls));
        return facts;
    }

    private static String describe(Referral referral) {
        return referral.getInode() + ":" + referral.getPathBytes() + (referral.getSlicesCount() > 0 ? "*" : "");
    }

    private String substitute(String text) {
        String result = Pattern.compile("\\$c(\\d+)")
                .matcher(text.replaceAll("\\[(\\d+),(\\d+)\\)(?= *})", "{ start: $1 end: $2 }"))
                .replaceAll(match -> Long.toString(reserved + Long.parseLong(match.group(1))));
        return Pattern.compile("\\$(/[\\w/]*)")
                .matcher(result)
                .replaceAll(match -> Long.toString(inodeAt(match.group(1))));
    }
}
