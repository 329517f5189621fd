package io.cairn.consensus.ratis;

import static org.awaitility.Awaitility.await;

import io.cairn.consensus.Transport;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Members with real disks, on a network in memory that can cut any of them off. */
final class Cluster implements AutoCloseable {
    private final Path directory;
    private final Map<String, Member> members = new ConcurrentHashMap<>();
    private final Set<String> isolated = ConcurrentHashMap.newKeySet();

    Cluster(Path directory) {
        this.directory = directory;
    }

    static void eventually(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(60))
                .until(condition);
    }

    /** Starts the founders of a group, waits until each has its log, and returns its leader. */
    Member found(String... names) throws IOException {
        for (String name : names) {
            start(name, Set.of(names));
        }
        // Ratis counts no vote from a member with an empty log, so the group tolerates a fault only from here on.
        Member leader = leader();
        leader.put(-1, "founded");
        eventually(() -> members.values().stream().allMatch(member -> member.staleGet(-1) != null));
        return leader;
    }

    /** Starts a member that is new and empty, or that has run before. */
    Member start(String name) throws IOException {
        return start(name, Set.of());
    }

    private Member start(String name, Set<String> founders) throws IOException {
        Member member = new Member(name, directory.resolve(name), founders, transportOf(name));
        members.put(name, member);
        return member;
    }

    void stop(Member member) {
        members.remove(member.name).close();
    }

    void isolate(Member member) {
        isolated.add(member.name);
    }

    void heal() {
        isolated.clear();
    }

    /** Waits for a leader that is not cut off. */
    Member leader() {
        return await().pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(60))
                .until(
                        () -> members.values().stream()
                                .filter(member -> member.leads() && !isolated.contains(member.name))
                                .findAny(),
                        Optional::isPresent)
                .orElseThrow();
    }

    List<Member> others(Member member) {
        return members.values().stream().filter(other -> !other.equals(member)).toList();
    }

    private Transport transportOf(String sender) {
        return (name, message) -> {
            Member receiver = members.get(name);
            if (receiver == null || message.length > Transport.MAX_MESSAGE_BYTES) {
                return CompletableFuture.failedFuture(new IOException("cannot send to " + name));
            }
            if (isolated.contains(sender) || isolated.contains(name)) {
                return new CompletableFuture<>();
            }
            return CompletableFuture.completedFuture(message)
                    .thenComposeAsync(receiver.host::receive, receiver.network);
        };
    }

    @Override
    public void close() {
        try (ExecutorService closers = Executors.newCachedThreadPool()) {
            List.copyOf(members.values()).forEach(member -> closers.execute(() -> stop(member)));
        }
    }
}
