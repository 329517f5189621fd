package io.cairn.metadata.span;

import static io.cairn.metadata.stored.Unit.Grip.PEEK;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Answer;
import io.cairn.metadata.stored.Drop;
import io.cairn.metadata.stored.Fetch;
import io.cairn.metadata.stored.Finish;
import io.cairn.metadata.stored.Party;
import io.cairn.metadata.stored.PeerReply;
import io.cairn.metadata.stored.PeerRequest;
import io.cairn.metadata.stored.RowValue;
import io.cairn.metadata.stored.ShardSet;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.MetadataReply;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gets a piece of work what its try was missing, and ends its locks. A cycle of waits cannot last, because a party that
 * holds anything waits only for younger ones.
 */
public final class Coordinator {
    private static final Comparator<Party> BY_AGE = Comparator.comparingLong(Party::getSince)
            .thenComparingInt(Party::getShard)
            .thenComparingLong(Party::getErrand);

    private final Links links;
    private final Line line;
    private final long term;
    private final InstantSource wallClock;

    /** The parties that have asked for locks, and may yet commit. */
    private final Set<Party> deciding = new HashSet<>();

    private final ShapeFetches shapeFetches = new ShapeFetches();
    private long lastNumber;

    Coordinator(Links links, long term, InstantSource wallClock) {
        this.links = links;
        this.line = links.line;
        this.term = term;
        this.wallClock = wallClock;
    }

    /** {@code then} gets the first failure, or null. Until then the hand must be left alone. */
    public void fetch(Hand hand, Detour.Missing missing, Consumer<@Nullable Failure> then) {
        shapeFetches.join(hand, missing, then, fetched -> send(hand, missing, fetched));
    }

    private void send(Hand hand, Detour.Missing missing, Consumer<@Nullable Failure> then) {
        Party party = partyOf(hand);
        Map<Integer, List<Want>> byShard =
                missing.wants.stream().collect(Collectors.groupingBy(Want::shard, TreeMap::new, Collectors.toList()));
        Set<Integer> locking = missing.wants.stream()
                .filter(want -> want.unit().getGrip() != PEEK)
                .map(Want::shard)
                .collect(Collectors.toSet());
        boolean holding = hand.isHolding() || (!locking.isEmpty() && byShard.size() > 1);
        if (!locking.isEmpty()) {
            deciding.add(party);
            locking.forEach(shard -> hand.tickets.putIfAbsent(shard, 0L));
        }
        Round round = new Round(byShard.size() + missing.calls.size(), failure -> {
            hand.tickets.values().removeIf(ticket -> ticket == 0 && failure == null);
            then.accept(failure);
        });
        long askedAt = links.shapes.now();
        byShard.forEach((shard, wants) -> {
            Fetch.Builder fetch = Fetch.newBuilder()
                    .setParty(party)
                    .setTicket(hand.tickets.getOrDefault(shard, 0L))
                    .setHolding(holding)
                    .setPassesOwned(hand.passesOwned);
            wants.forEach(want -> fetch.addUnits(want.unit()));
            line.call(shard, PeerRequest.newBuilder().setFetch(fetch), round.expect(reply -> {
                PeerReply fetched = Participant.unwrap(reply);
                if (fetched.getTicket() != 0) {
                    hand.tickets.put(shard, fetched.getTicket());
                }
                hand.take(wants, fetched.getFetchedList(), askedAt, links.shapes);
                links.shapes.store(line);
            }));
        });
        for (Call call : missing.calls) {
            line.call(call.shard(), call.request(), round.expect(reply -> hand.answers.put(call, reply)));
        }
    }

    /** As {@link #fetch}. */
    public void consult(Hand hand, Detour.Consult consult, Consumer<@Nullable Failure> then) {
        release(hand);
        Round round = new Round(consult.calls.size(), then);
        for (Call call : consult.calls) {
            line.call(call.shard(), call.request(), round.expect(reply -> hand.findings.put(call, reply)));
        }
    }

    /** Has the sharers drop their copies, and gives out no new ones until the hand is released. */
    public void unshare(Hand hand, Detour.Shared shared, Consumer<@Nullable Failure> then) {
        partyOf(hand);
        Reader reader = line.begin();
        Map<Integer, Drop.Builder> drops = new TreeMap<>();
        List<Key> rows = new ArrayList<>();
        for (long directory : shared.directories) {
            links.latches.bar(directory, hand);
            ShardSet sharers = reader.get(Tables.SHARERS, Key.of(directory));
            if (sharers != null) {
                rows.add(Key.of(directory));
                sharers.getShardsList()
                        .forEach(shard -> drops.computeIfAbsent(shard, _ -> Drop.newBuilder())
                                .addDirectories(directory));
            }
        }
        hand.answers.clear(); // They may have rested on those copies.
        Round round = new Round(drops.size(), failure -> {
            if (failure == null) {
                Transaction transaction = line.begin();
                rows.forEach(row -> transaction.delete(Tables.SHARERS, row));
                line.commit(transaction, () -> {});
            }
            then.accept(failure);
        });
        drops.forEach((shard, drop) -> line.call(shard, PeerRequest.newBuilder().setDrop(drop), round.expect(_ -> {})));
    }

    /** Whether the work may wait for this lock with what it holds. */
    public boolean mayWait(Hand hand, Detour.Locked locked) {
        return !hand.isHolding() || BY_AGE.compare(hand.served == null ? partyOf(hand) : hand.served, locked.party) < 0;
    }

    /**
     * Adds the try's writes for other shards to its transaction, whose commit is then the commit point of them all.
     *
     * @return what to run after that commit
     */
    public Runnable seal(SpanningTransaction span) {
        Hand hand = span.sites.hand;
        Map<Key, Finish> finishes = span.sites.remote.isEmpty() ? Map.of() : finishes(span);
        if (!finishes.isEmpty()) {
            finishes.forEach((key, finish) -> {
                links.join(span.stored, Outbox.shardOf(key));
                span.stored.put(Tables.OUTBOX, key, finish);
                hand.tickets.remove(Outbox.shardOf(key));
            });
            if (span.stored.writtenBytes() > Transaction.MAX_BYTES) {
                throw new IllegalArgumentException(
                        "a change across shards may write " + Transaction.MAX_BYTES + " bytes");
            }
            links.outbox.expect(finishes.keySet());
        }
        span.sites.local.sealed();
        release(hand);
        return () -> finishes.forEach(links.outbox::send);
    }

    /** Empties the hand. A participant that does not hear of it will ask. */
    public void release(Hand hand) {
        Party party = hand.party;
        if (party == null) {
            hand.gathered.clear();
            return;
        }
        deciding.remove(party);
        hand.tickets
                .keySet()
                .forEach(shard -> line.call(shard, PeerRequest.newBuilder().setRelease(party), _ -> {}));
        links.latches.unbar(hand);
        if (hand.isReshaping()) {
            links.forgetDerived();
        }
        hand.clear();
        hand.party = party.toBuilder().setAttempt(++lastNumber).build();
    }

    boolean isDeciding(Party party) {
        return deciding.contains(party);
    }

    private static Map<Key, Finish> finishes(SpanningTransaction span) {
        Map<Key, Finish> finishes = new TreeMap<>();
        span.sites.remote.forEach((shard, rows) -> {
            List<RowValue> writes = rows.writes();
            long ticket = span.sites.hand.tickets.getOrDefault(shard, 0L);
            if (writes.isEmpty()) {
                return;
            }
            if (ticket == 0) {
                throw new IllegalStateException("rows of shard " + shard + " were written without a lock");
            }
            finishes.put(
                    Outbox.keyOf(shard, ticket),
                    Finish.newBuilder().setTicket(ticket).addAllWrites(writes).build());
        });
        return finishes;
    }

    private Party partyOf(Hand hand) {
        if (hand.party == null) {
            lastNumber++;
            hand.party = Party.newBuilder()
                    .setShard(links.self)
                    .setTerm(term)
                    .setAttempt(lastNumber)
                    .setSince(wallClock.millis())
                    .setErrand(lastNumber)
                    .build();
        }
        return hand.party;
    }

    /** Calls that are made together. */
    private static final class Round {
        private final Consumer<@Nullable Failure> then;
        private int open;
        private @Nullable Failure failure;

        Round(int calls, Consumer<@Nullable Failure> then) {
            this.open = calls;
            this.then = then;
        }

        Consumer<Answer> expect(Consumer<MetadataReply> onReply) {
            return answer -> {
                try {
                    if (answer.hasReply()) {
                        onReply.accept(answer.getReply());
                    } else if (failure == null) {
                        failure = answer.getFailure();
                    }
                } catch (RuntimeException e) {
                    failure = Refusal.unexpected(e).answer().getFailure();
                }
                if (--open == 0) {
                    then.accept(failure);
                }
            };
        }
    }
}
