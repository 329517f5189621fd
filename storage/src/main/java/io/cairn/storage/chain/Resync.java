package io.cairn.storage.chain;

import io.cairn.protocol.layout.StableHash;
import io.cairn.protocol.wire.ChainEvent;
import io.cairn.protocol.wire.ChainMessage;
import io.netty.buffer.ByteBuf;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A syncing member. It copies from a serving one in the background and takes no part in writes, so it can slow no
 * chain. Once it is close it asks to join, and the activation of that version brings the rest.
 */
final class Resync implements Part {
    /** A source that is written to faster than this can follow is not chased for longer. */
    static final int MAX_PAGES = 16;

    /** Each source gets this many chances to mend itself, before its damage is copied with the rest. */
    private static final int CHANCES_TO_MEND = 3;

    private final Term term;
    private final List<Long> sources;
    private int choice;
    private int damagedAnswers;
    private int comparisons;
    private Source source;
    /** What to do at the next repeat, while no query is under way. */
    private @Nullable Runnable next;

    private Resync(Term term) {
        this.term = term;
        this.sources = term.trusted();
        // Groups differ in their choice, so that a disk is refilled from many others.
        this.choice = Long.hashCode(StableHash.of(term.copy.group, term.host.id));
        this.source = chosenSource();
    }

    static Resync begin(Term term) {
        Resync resync = new Resync(term);
        resync.resume();
        return resync;
    }

    @Override
    public void receive(ChainMessage message, ByteBuf payload) {
        if (message.hasResult()) {
            source.receive(message.getResult(), payload);
        }
    }

    @Override
    public void tick() {
        source.tick();
        Runnable step = next;
        if (step != null && term.host.every(Timing.DISK_TICKS_TO_REPEAT)) {
            next = null;
            step.run();
        }
    }

    private Source chosenSource() {
        return new Source(
                term,
                sources.get(Math.floorMod(choice, sources.size())),
                Urgency.BACKGROUND,
                this::compare,
                this::moveOn);
    }

    private void resume() {
        if (term.copy.partial) {
            compare();
        } else {
            follow();
        }
    }

    /** It does not yield if the group cannot be written without it, or once it has had to start again. */
    private void compare() {
        source.yields = ++comparisons == 1 && !term.group.getReadOnly();
        Comparison.begin(term, source, this::follow);
    }

    private void follow() {
        new Replay(term, source).toEnd(MAX_PAGES, _ -> true, () -> {
            term.tell(ChainEvent.Kind.CAUGHT_UP);
            next = this::follow;
        });
    }

    private void moveOn() {
        choice++;
        source = chosenSource();
        source.salvages = ++damagedAnswers >= CHANCES_TO_MEND * sources.size();
        next = source.salvages ? this::compare : this::resume;
    }
}
