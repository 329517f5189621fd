package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.stored.Answer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Clients that make, link, rename, look at and remove files without a pause. Each knows what its own names must be. */
final class Crowd {
    private static final int MAX_NAMES = 12;

    private final TestCluster cluster;
    private final List<String> directories;
    private final Map<String, Long> expected = new TreeMap<>();
    private final List<CompletableFuture<Void>> workers = new ArrayList<>();
    private boolean stopped;
    private int lastName;

    Crowd(TestCluster cluster, int clients, List<String> directories) {
        this.cluster = cluster;
        this.directories = directories;
        List<TestClient> all = new ArrayList<>();
        while (all.size() < clients) {
            all.add(new TestClient(cluster, TestShard.ROOT));
        }
        for (TestClient client : all) {
            workers.add(new CompletableFuture<>());
            work(client, new ArrayList<>(), workers.getLast());
        }
    }

    /** Gives the inode that each of their paths must lead to. */
    Map<String, Long> stop() {
        stopped = true;
        workers.forEach(cluster::await);
        return expected;
    }

    private void work(TestClient client, List<String> own, CompletableFuture<Void> end) {
        if (stopped) {
            end.complete(null);
            return;
        }
        String fresh = any(directories) + "/" + (char) ('a' + cluster.random.nextInt(26)) + "_" + ++lastName;
        String old = own.isEmpty() ? fresh : any(own);
        String verb = own.isEmpty()
                ? "create"
                : own.size() >= MAX_NAMES ? "unlink" : any(List.of("create", "create", "mv", "link", "stat", "unlink"));
        String command = switch (verb) {
            case "create" -> "create " + fresh;
            case "mv", "link" -> verb + " " + old + " " + fresh;
            default -> verb + " " + old;
        };
        var _ = client.send(
                        1 + cluster.random.nextInt(cluster.shards.size()),
                        Commands.parse(command).build())
                .thenAccept(answer -> {
                    assertThat(answer.hasReply())
                            .as("%s: %s", command, answer.getFailure())
                            .isTrue();
                    note(verb, old, fresh, answer, own);
                    work(client, own, end);
                })
                .exceptionally(failure -> {
                    end.completeExceptionally(failure);
                    return null;
                });
    }

    private void note(String verb, String old, String fresh, Answer answer, List<String> own) {
        long shown = answer.getReply().getAttributes().getInode();
        if (verb.equals("stat")) {
            assertThat(shown).as(old).isEqualTo(expected.get(old));
        } else if (!verb.equals("unlink")) {
            expected.put(fresh, verb.equals("create") ? shown : expected.get(old));
            own.add(fresh);
        }
        if (verb.equals("mv") || verb.equals("unlink")) {
            expected.remove(old);
            own.remove(old);
        }
    }

    private String any(List<String> choices) {
        return choices.get(cluster.random.nextInt(choices.size()));
    }
}
