package io.cairn.metadata.tree;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.metadata.capability.Capabilities;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Paging;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;

/** The files that have lost their last name but were still in use. It may list more, so check before purging one. */
public final class Orphans {

    private static final int DUE_AT_ONCE = 64;

    private final Capabilities capabilities;
    private final Set<Long> all = new LinkedHashSet<>();

    /** Those that nobody had open at the last review. */
    private final Queue<Long> due = new ArrayDeque<>();

    public Orphans(Capabilities capabilities) {
        this.capabilities = capabilities;
    }

    public void load(Reader reader) {
        Paging.all(reader, Tables.ENTRIES, Key.of(Place.ORPHANAGE))
                .forEach(row -> all.add(row.value().getAttributes().getInode()));
    }

    /** Returns whether the inode, whose last name is going, must stay. */
    boolean adopt(Inode inode) {
        boolean stays = isInUse(inode);
        if (stays) {
            all.add(inode.number());
        }
        return stays;
    }

    /** For a directory that is put in the orphanage to be destroyed. */
    void watch(long inode) {
        all.add(inode);
    }

    /** For one that another shard has put here, which could not tell whether it is in use. */
    public void reviewSoon(long inode) {
        all.add(inode);
        due.add(inode);
    }

    /** A file that may be restored is left where its truncate or its recovery can finish. */
    public boolean isInUse(Inode inode) {
        return inode.isFile()
                && (capabilities.isInUse(inode)
                        || (inode.stored().getTrashNames() > 0
                                && (inode.isAbandoned() || inode.content().hasCutAt())));
    }

    public void review() {
        if (due.isEmpty()) {
            all.stream().filter(file -> !capabilities.mayBeOpen(file)).forEach(due::add);
        }
    }

    public boolean anyDue() {
        return !due.isEmpty();
    }

    /** Takes some of those that are due. */
    public List<Long> takeDue() {
        List<Long> taken = new ArrayList<>();
        while (taken.size() < DUE_AT_ONCE && !due.isEmpty()) {
            taken.add(due.remove());
        }
        return taken;
    }

    /** The orphan, if it is still one and nobody uses it. The caller disposes of it. */
    public Optional<Inode> ifUnused(Reader reader, long number) {
        Place place = Place.ofOrphan(number);
        EntryRecord entry = reader.get(Tables.ENTRIES, place.key());
        if (entry == null) {
            all.remove(number);
            return Optional.empty();
        }
        return Optional.of(new Inode(place, entry)).filter(orphan -> !isInUse(orphan));
    }
}
