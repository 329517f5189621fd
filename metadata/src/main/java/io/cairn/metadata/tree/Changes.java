package io.cairn.metadata.tree;

import io.cairn.metadata.space.Demands;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.NameChange;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/** What one transaction has done to the tree, for the client that keeps a cache of it. */
public final class Changes {
    private final Map<Long, Inode> inodes = new LinkedHashMap<>();
    private final Set<Long> born = new HashSet<>();
    private final List<NameChange> names = new ArrayList<>();

    private final Demands demands = new Demands();
    private OptionalLong time = OptionalLong.empty();

    /** For changes that a client made before it sent them. */
    public void madeAt(long nanos) {
        time = OptionalLong.of(nanos);
    }

    public long timeOr(long now) {
        return time.orElse(now);
    }

    public Demands demands() {
        return demands;
    }

    /** Notes an inode's latest state. One that is gone has no links. */
    void note(Inode inode) {
        inodes.put(inode.number(), inode);
    }

    /** Notes what a name now stands for: an inode, or 0. */
    void note(Place place, long inode) {
        names.add(NameChange.newBuilder()
                .setDirectory(place.directory())
                .setName(place.name())
                .setInode(inode)
                .build());
    }

    void noteBirth(long inode) {
        born.add(inode);
    }

    public boolean isNew(Inode inode) {
        return isNew(inode.number());
    }

    public boolean isNew(long inode) {
        return born.contains(inode);
    }

    public Collection<Inode> inodes() {
        return inodes.values();
    }

    public List<NameChange> names() {
        return names;
    }

    public void describe(MetadataReply.Builder reply) {
        inodes.values().forEach(inode -> reply.addChanged(inode.attributes()));
        reply.addAllNames(names);
    }
}
