package io.cairn.storage.chain;

import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.ClientState;
import io.cairn.protocol.wire.LogEntry;
import io.cairn.storage.store.RecordChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;

/**
 * Makes a copy of a group into copies of its two halves. Objects are indexed by hash and stay as they are. Each half
 * stands where the whole stood, with every client's answers and the end of the log, so it activates or resyncs just as
 * the whole would have in a new chain version.
 *
 * <p>The halves exist once the last commit has given them their states and dropped the whole's records. After a crash
 * before that, the whole is split again, which writes the same records.
 */
final class Split {
    private final Host host;
    private final Copy whole;

    private Split(Host host, Copy whole) {
        this.host = host;
        this.whole = whole;
    }

    /** The copy must not be used again. Those of the halves can be opened at once. */
    static void apply(Host host, Copy whole) {
        host.outbox.note(Incident.COPY_SPLIT, whole.id);
        host.odometer.move();
        Split split = new Split(host, whole);
        split.shareClients();
        split.finish();
    }

    /** An answer does not say which object it was about, so both halves keep it. */
    private void shareClients() {
        List<ClientState> page = whole.clients(null);
        while (!page.isEmpty()) {
            List<RecordChange> records = new ArrayList<>();
            for (GroupId half : whole.id.halves()) {
                page.forEach(client -> records.add(new RecordChange.Put(
                        Records.client(half.encode(), client.getClient()), client.toByteString())));
            }
            host.store.commit(List.of(), records, () -> {});
            page = whole.clients(page.getLast().getClient());
        }
    }

    private void finish() {
        List<LogEntry> window = lastWindow();
        List<RecordChange> records = new ArrayList<>();
        for (GroupId half : whole.id.halves()) {
            window.forEach(entry -> records.add(new RecordChange.Put(
                    Records.logSlot(half.encode(), entry.getPosition().getSequence(), host.sizes),
                    within(half, entry).toByteString())));
            records.add(new RecordChange.Put(
                    Records.state(half.encode()), whole.state().toByteString()));
        }
        records.add(new RecordChange.DeleteRange(Records.log(whole.group)));
        records.add(new RecordChange.DeleteRange(Records.clients(whole.group)));
        records.add(new RecordChange.Delete(Records.state(whole.group)));
        host.store.commit(List.of(), records, () -> {});
    }

    /** Enough for an activation. A member that is further behind compares objects, and copies only those that differ. */
    private List<LogEntry> lastWindow() {
        return LongStream.rangeClosed(whole.sequence() - host.sizes.windowEntries() + 1, whole.sequence())
                .mapToObj(whole::entry)
                .filter(Objects::nonNull)
                .toList();
    }

    private static LogEntry within(GroupId half, LogEntry entry) {
        return entry.toBuilder()
                .clearEffects()
                .addAllEffects(entry.getEffectsList().stream()
                        .filter(effect -> half.holds(Names.id(half, effect.getObject())))
                        .toList())
                .build();
    }
}
