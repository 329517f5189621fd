package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.RequestId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs transcripts. A line is {@code [user>] command [=> expected]}; root is the default user, and {@code ok} the
 * default expectation. Expect an error code, or {@code key=value} facts about the reply.
 *
 * <p>{@code #7} before a command sets its sequence, and {@code #7/5} also confirms those below 5. {@code $/a} is the
 * inode at a path, {@code $session} the user's session and {@code $c3} the fourth id of the last reservation.
 * {@code [1,3)} is a range, and {@code {a*256}} repeats a text.
 *
 * <p>After {@code hold} nothing commits until {@code commit}, {@code crash} or {@code crash-after-replicating}, which
 * expect the outcomes of the requests that were waiting.
 */
final class Scenario {
    private static final Pattern LINE = Pattern.compile("(?:(\\w+)> +)?(?:#(\\d+)(?:/(\\d+))? +)?(.*?)(?: +=> +(.*))?");
    private static final Map<String, Identity> USERS =
            Map.of("root", TestShard.ROOT, "node", TestShard.NODE, "alice", TestShard.ALICE, "bob", TestShard.BOB);

    final TestShard shard = new TestShard(1);
    private final Map<Identity, Long> sessions = new HashMap<>();
    private final List<CompletableFuture<Answer>> waiting = new ArrayList<>();
    private long nextSequence = 1;
    private long reserved;
    private boolean holding;

    Scenario() {
        for (Identity user : List.of(TestShard.ROOT, TestShard.NODE, TestShard.ALICE, TestShard.BOB)) {
            sessions.put(
                    user,
                    shard.call(user, Commands.parse("open_session {}").build())
                            .getReply()
                            .getSession());
        }
    }

    static Scenario of(String transcript) {
        return new Scenario().run(transcript);
    }

    Scenario run(String transcript) {
        transcript.lines().map(String::strip).filter(line -> !line.isEmpty()).forEach(this::runLine);
        return this;
    }

    long session(Identity user) {
        return sessions.get(user);
    }

    private void runLine(String line) {
        Matcher parts = LINE.matcher(line);
        assertThat(parts.matches()).isTrue();
        Identity user = USERS.get(parts.group(1) == null ? "root" : parts.group(1));
        String command = substitute(parts.group(4), user).replaceAll("\\[(\\d+),(\\d+)\\)", "{ start: $1 end: $2 }");
        String expected = parts.group(5) == null ? "ok" : substitute(parts.group(5), user);
        String outcomes = control(command);
        if (outcomes != null) {
            assertThat(outcomes).as(line).isEqualTo(expected);
            return;
        }
        RequestId.Builder id = RequestId.newBuilder()
                .setClient(session(user))
                .setSequence(parts.group(2) == null ? nextSequence++ : Long.parseLong(parts.group(2)))
                .setConfirmedBelow(parts.group(3) == null ? 0 : Long.parseLong(parts.group(3)));
        MetadataRequest.Builder request = Commands.parse(command);
        CompletableFuture<Answer> answer = shard.send(user, (request.hasId() ? request : request.setId(id)).build());
        if (!holding) {
            shard.settle();
        }
        assertThat(observe(answer)).as(line).contains(expected.split(" +"));
    }

    private List<String> observe(CompletableFuture<Answer> answer) {
        if (!answer.isDone()) {
            waiting.add(answer);
            return List.of("waits");
        }
        if (answer.resultNow().getReply().hasReserved()) {
            reserved = answer.resultNow().getReply().getReserved().getStart();
        }
        return Facts.of(answer.resultNow());
    }

    /** Null if the command is a request. */
    private String control(String command) {
        String[] words = command.split(" ", 2);
        switch (words[0]) {
            case "hold" -> holding = true;
            case "commit" -> shard.settle();
            case "depose" -> shard.group.depose();
            case "crash" -> shard.group.elect();
            case "crash-after-replicating" -> {
                shard.group.deposeAfterReplicating();
                shard.group.elect();
            }
            case "wait" -> shard.pass(Duration.ofSeconds(Long.parseLong(words[1])));
            case "step-wall-clock" -> shard.wallSeconds += Long.parseLong(words[1]);
            default -> {
                return null;
            }
        }
        holding &= words[0].equals("hold");
        shard.settle();
        List<String> outcomes = waiting.stream()
                .map(answer -> Facts.of(answer.resultNow()).getFirst())
                .toList();
        waiting.clear();
        return outcomes.isEmpty() ? "ok" : String.join(" ", outcomes);
    }

    private String substitute(String text, Identity user) {
        String result = text.replace("$session", Long.toString(session(user)));
        result = replace(result, "\\{([^{} *]+)\\*(\\d+)}", m -> m.group(1).repeat(Integer.parseInt(m.group(2))));
        result = replace(result, "\\$c(\\d+)", m -> Long.toString(reserved + Long.parseLong(m.group(1))));
        return replace(result, "\\$(/[\\w/]*)", m -> Long.toString(inodeAt(m.group(1))));
    }

    long inodeAt(String path) {
        Answer answer = shard.call(
                TestShard.ROOT, Commands.parse("lstat " + path).setStaleOk(true).build());
        assertThat(answer.hasReply()).as(path).isTrue();
        return answer.getReply().getAttributes().getInode();
    }

    private static String replace(String text, String regex, Function<MatchResult, String> replacement) {
        return Pattern.compile(regex).matcher(text).replaceAll(replacement);
    }
}
