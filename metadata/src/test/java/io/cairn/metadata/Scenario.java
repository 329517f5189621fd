package io.cairn.metadata;

import static io.cairn.protocol.wire.ErrorCode.WAITING;
import static io.cairn.protocol.wire.Interest.INTEREST_CACHE;
import static io.cairn.protocol.wire.Interest.INTEREST_READ;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.RequestId;
import io.cairn.protocol.wire.Token;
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
 * {@code $moved} is the generation that a move last went to. {@code [1,3)} is a range, and {@code {a*256}} repeats a text.
 *
 * <p>After {@code hold} nothing commits until {@code commit}, {@code crash} or {@code crash-after-replicating}, which
 * expect the outcomes of the requests that were waiting. {@code then} expects facts of the oldest of those. A request
 * that gets {@code WAITING} is sent again, unless it starts with {@code once}.
 *
 * <p>After {@code lease}, a user keeps one with a {@link Poller} and names itself as the holder, unless the command
 * starts with {@code plain}. {@code freeze} stops the polls, {@code heard} shows what they brought, and {@code opens}
 * lists a file in them. {@code cache} and {@code share} before a command want those interests, and
 * {@code release 7 OPEN} lowers one, alone or before another command. {@code opened} sends the user's last token.
 */
final class Scenario {
    private static final Pattern LINE = Pattern.compile("(?:(\\w+)> +)?(?:#(\\d+)(?:/(\\d+))? +)?(.*?)(?: +=> +(.*))?");

    final TestShard shard = new TestShard(1);
    private final Map<String, Identity> users = new HashMap<>();
    private final Map<Identity, Token> tokens = new HashMap<>();
    private final Map<Identity, Long> sessions = new HashMap<>();
    private final List<CompletableFuture<Answer>> waiting = new ArrayList<>();
    private final Map<Identity, Poller> pollers = new HashMap<>();
    private final Map<String, Long> inodes = new HashMap<>();
    private long nextSequence = 1;
    private long reserved;
    private long movingTo;
    private boolean holding;

    Scenario() {
        List.of(TestShard.ROOT, TestShard.NODE, TestShard.ALICE, TestShard.BOB).forEach(this::with);
    }

    /** Adds a user, by the credential's name. */
    Scenario with(Identity user) {
        users.put(user.getName(), user);
        sessions.put(
                user,
                shard.call(user, Commands.parse("open_session {}").build())
                        .getReply()
                        .getSession());
        return this;
    }

    /** The last that the user was given. */
    Token token(Identity user) {
        return tokens.get(user);
    }

    /** With a file {@code /f} and a directory {@code /d} that all may write to, and leases for Alice and Bob. */
    static Scenario shared(String transcript) {
        return of("""
                create /f mode: 0666
                mkdir /d mode: 0777
                node> get_chores {}
                alice> lease
                bob> lease
                wait 1
                """).run(transcript);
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
        Identity user = users.get(parts.group(1) == null ? "root" : parts.group(1));
        String command = substitute(parts.group(4), user).replaceAll("\\[(\\d+),(\\d+)\\)", "{ start: $1 end: $2 }");
        String expected = parts.group(5) == null ? "ok" : substitute(parts.group(5), user);
        String outcomes = control(command);
        if (outcomes != null) {
            assertThat(outcomes).as(line).isEqualTo(expected);
            return;
        }
        List<String> facts = direct(user, command);
        if (facts == null) {
            RequestId.Builder id = RequestId.newBuilder()
                    .setClient(session(user))
                    .setSequence(parts.group(2) == null ? nextSequence++ : Long.parseLong(parts.group(2)))
                    .setConfirmedBelow(parts.group(3) == null ? 0 : Long.parseLong(parts.group(3)));
            MetadataRequest.Builder request = request(user, command);
            CompletableFuture<Answer> answer =
                    send(user, (request.hasId() ? request : request.setId(id)).build(), !command.startsWith("once "));
            settleUnlessHolding();
            facts = observe(answer);
        }
        assertThat(facts).as(line).contains(expected.split(" +"));
    }

    private MetadataRequest.Builder request(Identity user, String command) {
        String[] words = (command + " ").split(" ", 2);
        String rest = words[1].strip();
        return switch (words[0]) {
            case "once" -> request(user, rest);
            case "opened" -> request(user, rest).setOpened(token(user));
            case "plain" -> request(user, rest).clearHolder();
            case "cache" -> request(user, rest).setWant(INTEREST_CACHE);
            case "share" -> request(user, rest).setWant(INTEREST_READ);
            case "release" -> {
                String[] what = (rest + " ").split(" ", 3);
                yield request(user, what[2].strip())
                        .addReleases(pollers.get(user)
                                .release(Long.parseLong(what[0]), Interest.valueOf("INTEREST_" + what[1])));
            }
            default -> {
                MetadataRequest.Builder request = Commands.parse(command);
                yield pollers.containsKey(user) && request.getHolder() == 0
                        ? request.setHolder(session(user))
                        : request;
            }
        };
    }

    private CompletableFuture<Answer> send(Identity user, MetadataRequest request, boolean persist) {
        return shard.send(user, request).thenCompose(answer -> {
            if (answer.getReply().hasToken()) {
                tokens.put(user, answer.getReply().getToken());
            }
            if (pollers.containsKey(user)) {
                pollers.get(user).saw(answer.getReply());
            }
            return persist && answer.getFailure().getCode() == WAITING
                    ? send(user, request, true)
                    : CompletableFuture.completedFuture(answer);
        });
    }

    /** Null if the command is a request. */
    private List<String> direct(Identity user, String command) {
        String[] words = command.split(" ", 2);
        switch (words[0]) {
            case "lease" ->
                pollers.computeIfAbsent(user, _ -> new Poller(shard, user, session(user)))
                        .resume();
            case "freeze" -> pollers.get(user).freeze();
            case "opens" -> pollers.get(user).open.add(Long.parseLong(words[1]));
            case "wait" -> shard.pass(Duration.parse("PT" + words[1] + "S"));
            case "stall" -> shard.stall(Duration.parse("PT" + words[1] + "S"));
            case "heard" -> {
                return pollers.get(user).takeFacts();
            }
            case "then" -> {
                return waiting.getFirst().isDone() ? observe(waiting.removeFirst()) : List.of("waits");
            }
            default -> {
                return null;
            }
        }
        settleUnlessHolding();
        return List.of("ok");
    }

    private void settleUnlessHolding() {
        if (!holding) {
            shard.settle();
        }
    }

    private List<String> observe(CompletableFuture<Answer> answer) {
        if (!answer.isDone()) {
            waiting.add(answer);
            return List.of("waits");
        }
        if (answer.resultNow().getReply().hasReserved()) {
            reserved = answer.resultNow().getReply().getReserved().getStart();
        }
        if (answer.resultNow().getReply().hasMovingTo()) {
            movingTo = answer.resultNow().getReply().getMovingTo().getShared(0).getGeneration();
        }
        return Facts.of(answer.resultNow());
    }

    /** Null for any other command. */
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

            case "step-wall-clock" -> shard.wallSeconds += Long.parseLong(words[1]);
            default -> {
                return null;
            }
        }
        holding &= words[0].equals("hold");
        shard.settle();
        List<String> outcomes = waiting.stream()
                .map(answer -> answer.isDone() ? Facts.of(answer.resultNow()).getFirst() : "waits")
                .toList();
        waiting.removeIf(CompletableFuture::isDone);
        return outcomes.isEmpty() ? "ok" : String.join(" ", outcomes);
    }

    private String substitute(String text, Identity user) {
        String result =
                text.replace("$session", Long.toString(session(user))).replace("$moved", Long.toString(movingTo));
        result = replace(result, "\\{([^{} *]+)\\*(\\d+)}", m -> m.group(1).repeat(Integer.parseInt(m.group(2))));
        result = replace(result, "\\$c(\\d+)", m -> Long.toString(reserved + Long.parseLong(m.group(1))));
        return replace(result, "\\$(/[\\w/]*)", m -> Long.toString(inodeAt(m.group(1))));
    }

    /** It disturbs nobody, and remembers a path that has gone. */
    long inodeAt(String path) {
        CompletableFuture<Answer> asked = shard.send(
                TestShard.ROOT, Commands.parse("lstat " + path).setStaleOk(true).build());
        if (!asked.isDone()) {
            shard.settle(); // It lies in a snapshot that is still being copied.
        }
        Answer answer = asked.resultNow();
        if (answer.hasReply()) {
            inodes.put(path, answer.getReply().getAttributes().getInode());
        }
        assertThat(inodes).containsKey(path);
        return inodes.get(path);
    }

    private static String replace(String text, String regex, Function<MatchResult, String> replacement) {
        return Pattern.compile(regex).matcher(text).replaceAll(replacement);
    }
}
