package io.cairn.storage.chain;

import io.cairn.protocol.wire.Effect;
import io.cairn.protocol.wire.LogEntry;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.storage.store.ReadRange;
import java.util.ArrayDeque;
import java.util.Queue;

/** The mutations that a member has applied without knowing that all have synced them. No read may show one. */
final class Uncommitted {
    /**
     * How these mutations bear on one read.
     *
     * @param awaited the sequence that must be committed before the answer is given, or 0
     * @param length the object's length to answer with, or -1 for the stored one
     */
    record Bearing(long awaited, int length) {
        static final Bearing NONE = new Bearing(0, -1);
    }

    private final Queue<LogEntry> entries = new ArrayDeque<>();

    void add(LogEntry entry) {
        entries.add(entry);
    }

    void commit(long sequence) {
        while (!entries.isEmpty() && entries.element().getPosition().getSequence() <= sequence) {
            entries.remove();
        }
    }

    Bearing on(ReadObject read) {
        if (entries.isEmpty()) {
            return Bearing.NONE;
        }
        ReadRange range = ReadRange.covering(read.getOffset(), read.getLength(), Long.MAX_VALUE);
        boolean overlaps = false;
        long last = 0;
        int committedLength = -1;
        for (LogEntry entry : entries) {
            for (Effect effect : entry.getEffectsList()) {
                if (Names.same(effect.getObject(), read.getObject())) {
                    committedLength = last == 0 ? effect.getOldLength() : committedLength;
                    last = entry.getPosition().getSequence();
                    overlaps |= shows(effect, range);
                }
            }
        }
        return overlaps ? new Bearing(last, -1) : new Bearing(0, committedLength);
    }

    private static boolean shows(Effect effect, ReadRange range) {
        if (effect.getKind() != Effect.Kind.WRITE || !effect.hasOldLength() || range.length() == 0) {
            return true;
        }
        long rangeEnd = range.offset() + range.length();
        int start = Math.min(effect.getOffset(), effect.getOldLength());
        int end = effect.getOffset() + effect.getLength();
        return start < rangeEnd && (range.offset() < end || end > effect.getOldLength());
    }
}
