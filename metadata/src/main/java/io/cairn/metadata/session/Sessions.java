package io.cairn.metadata.session;

import static io.cairn.protocol.wire.ErrorCode.EBUSY;
import static io.cairn.protocol.wire.ErrorCode.EINVAL;
import static io.cairn.protocol.wire.ErrorCode.EPERM;
import static io.cairn.protocol.wire.ErrorCode.FORGOTTEN;
import static java.util.Objects.requireNonNull;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.access.Caller;
import io.cairn.metadata.capability.Attendance;
import io.cairn.metadata.capability.Holdings;
import io.cairn.metadata.content.Reservations;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.SessionRecord;
import io.cairn.protocol.wire.ClientProcess;
import io.cairn.protocol.wire.CloseSession;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Opens and ends clients' sessions. When each was last heard is known only to the leader, so a new one starts over. */
public final class Sessions implements Attendance {
    static final Duration SILENCE = Duration.ofMinutes(5);
    static final int MAX_SESSIONS = 100_000;
    private static final int MAX_PROCESS_BYTES = 300;
    private static final int MAX_ENDED_AT_ONCE = 1024;

    private record Owner(String name, int uid, long credential) {
        static Owner of(Caller caller) {
            return new Owner(
                    caller.identity().getName(),
                    caller.identity().getUid(),
                    caller.identity().getCredential());
        }

        static Owner of(SessionRecord session) {
            return new Owner(session.getOwner(), session.getOwnerUid(), session.getCredential());
        }
    }

    private record Heard(Owner owner, long at) {}

    private final Ids ids;
    private final Reservations reservations;
    private final LongSupplier nanoClock;

    /** The open sessions, the longest silent first. */
    private final LinkedHashMap<Long, Heard> open = new LinkedHashMap<>();

    /** The sessions that have ended, but still hold answers, content, claims or locks. */
    private final Set<Long> ended = new LinkedHashSet<>();

    public Sessions(Ids ids, Reservations reservations, LongSupplier nanoClock) {
        this.ids = ids;
        this.reservations = reservations;
        this.nanoClock = nanoClock;
    }

    public void load(Reader reader) {
        for (Row<SessionRecord> row : reader.scan(Tables.SESSIONS, Key.EMPTY, null, MAX_SESSIONS)) {
            if (row.value().getEnded()) {
                ended.add(row.key().longAt(0));
            } else {
                restartCount(row.key().longAt(0), Owner.of(row.value()));
            }
        }
    }

    public long open(Transaction transaction, Caller caller, ClientProcess process) throws Refusal {
        if (process.getSerializedSize() > MAX_PROCESS_BYTES) {
            throw Refusal.of(EINVAL, "the client's host name is too long");
        }
        if (open.size() + ended.size() >= MAX_SESSIONS) {
            throw Refusal.of(EBUSY, "the metadata shard has " + MAX_SESSIONS + " clients already; close some");
        }
        long id = ids.next(transaction);
        Owner owner = Owner.of(caller);
        SessionRecord.Builder session = SessionRecord.newBuilder()
                .setConfirmedBelow(1)
                .setProcess(process)
                .setOwner(owner.name())
                .setOwnerUid(owner.uid())
                .setCredential(owner.credential());
        transaction.put(Tables.SESSIONS, Key.of(id), session.build());
        restartCount(id, owner);
        return id;
    }

    /** Keeps the session alive, and says so, if it is the caller's. It reads no row, so no read waits for a commit. */
    public boolean heard(long id, Caller caller) {
        boolean own = belongsTo(id, caller);
        if (own) {
            restartCount(id, Owner.of(caller));
        }
        return own;
    }

    /** False for one that has ended. */
    public boolean belongsTo(long id, Caller caller) {
        Heard last = open.get(id);
        return last != null && last.owner().equals(Owner.of(caller));
    }

    static boolean isOpen(Reader reader, long id) {
        SessionRecord session = reader.get(Tables.SESSIONS, Key.of(id));
        return session != null && !session.getEnded();
    }

    @Override
    public OptionalLong lastHeard(long id) {
        Heard last = open.get(id);
        return last == null ? OptionalLong.empty() : OptionalLong.of(last.at());
    }

    public SessionRecord require(Reader reader, long id, Caller caller) throws Refusal {
        SessionRecord session = findOpen(reader, id, caller);
        if (session == null) {
            throw new Refusal(FORGOTTEN, "the client's session has ended");
        }
        return session;
    }

    public void renew(Reader reader, long id, Caller caller) throws Refusal {
        require(reader, id, caller);
        heard(id, caller);
    }

    /** Returns whether the session was open until now. */
    public boolean close(Transaction transaction, CloseSession request, Caller caller) throws Refusal {
        long id = request.getSession();
        SessionRecord session = findOpen(transaction, id, caller);
        if (session == null) {
            return false;
        }
        reservations.releaseUnused(transaction, id, request.getUnusedContentList());
        end(transaction, id);
        if (Holdings.first(transaction, id, 1).isEmpty()) {
            clearSome(transaction, id);
        }
        return true;
    }

    /** Returns whether the session was open until now. */
    public boolean end(Transaction transaction, long id) {
        if (!open.containsKey(id)) {
            return false;
        }
        transaction.put(
                Tables.SESSIONS,
                Key.of(id),
                stored(transaction, id).toBuilder().setEnded(true).build());
        open.remove(id);
        ended.add(id);
        return true;
    }

    /** Returns whether any session had been silent for too long. */
    public boolean endSilent(Transaction transaction) {
        long now = nanoClock.getAsLong();
        List<Long> silent = open.entrySet().stream()
                .takeWhile(entry -> now - entry.getValue().at() >= SILENCE.toNanos())
                .limit(MAX_ENDED_AT_ONCE)
                .map(Map.Entry::getKey)
                .toList();
        silent.forEach(id -> end(transaction, id));
        return !silent.isEmpty();
    }

    public OptionalLong firstEnded(LongPredicate condition) {
        for (long id : ended) {
            if (condition.test(id)) {
                return OptionalLong.of(id);
            }
        }
        return OptionalLong.empty();
    }

    /** Clears a bounded part of an ended session's answers and content, and with the last the session itself. */
    public void clearSome(Transaction transaction, long id) {
        SessionRecord.Builder rest = Answers.forgetSome(transaction, id, stored(transaction, id));
        boolean holdsContent = reservations.abandonSome(transaction, id);
        if (holdsContent || rest.getConfirmedBelow() <= rest.getHighest()) {
            transaction.put(Tables.SESSIONS, Key.of(id), rest.build());
        } else {
            transaction.delete(Tables.SESSIONS, Key.of(id));
            ended.remove(id);
        }
    }

    private void restartCount(long id, Owner owner) {
        open.putLast(id, new Heard(owner, nanoClock.getAsLong()));
    }

    private static SessionRecord stored(Reader reader, long id) {
        return requireNonNull(reader.get(Tables.SESSIONS, Key.of(id)));
    }

    private static @Nullable SessionRecord findOpen(Reader reader, long id, Caller caller) throws Refusal {
        SessionRecord session = reader.get(Tables.SESSIONS, Key.of(id));
        if (session == null || session.getEnded()) {
            return null;
        }
        if (!Owner.of(session).equals(Owner.of(caller))) {
            throw Refusal.of(EPERM, "the session belongs to another user");
        }
        return session;
    }
}
