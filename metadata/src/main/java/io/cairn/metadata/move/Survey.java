package io.cairn.metadata.move;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Partitions;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.layout.NameHash;
import io.cairn.protocol.wire.Totals;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Adds samples up by directory, along the paths that they have now. Those of names that have left do not count. */
final class Survey {
    /** @param parent null if its name is another shard's */
    private record Node(
            Inode directory, Branch branch, @Nullable Node parent, boolean isPinned) {}

    private final Site site;
    private final Tree tree;
    private final Map<Long, Node> nodes = new HashMap<>();
    private final List<Branch> tops = new ArrayList<>();
    private double total;
    private double pinned;

    private Survey(Site site) {
        this.site = site;
        this.tree = new Tree(site.span());
    }

    static Survey of(Site site, List<Sample> samples) throws Refusal {
        Survey survey = new Survey(site);
        for (Sample sample : samples) {
            survey.add(sample);
        }
        return survey;
    }

    Choice choose(double share) {
        return Choice.of(tops, share * total);
    }

    /** The deepest directories below this one that have an eighth of its weight each. */
    List<Long> hotSpotsBelow(long directory) {
        Branch top = requireNonNull(nodes.get(directory)).branch();
        List<Long> spots = new ArrayList<>();
        for (Deque<Branch> open = new ArrayDeque<>(List.of(top)); !open.isEmpty(); ) {
            Branch branch = open.pop();
            List<Branch> hot = branch.children().stream()
                    .filter(child -> child.weight() > top.weight() / 8)
                    .toList();
            open.addAll(hot);
            if (hot.isEmpty() && branch.directory() != directory) {
                spots.add(branch.directory());
            }
        }
        return spots;
    }

    double pinnedShare() {
        return total == 0 ? 0 : pinned / total;
    }

    private void add(Sample sample) throws Refusal {
        Place place = sample.place();
        Inode directory = find(place.directory());
        // Work in directories that come and go belongs to the one that they were in.
        while (directory != null && directory.place().isOrphan()) {
            place = new Place(directory.home(), directory.stored().getLastName().getName());
            directory = find(place.directory());
        }
        if (directory == null || !has(directory, place.name())) {
            return;
        }
        Node start = nodeOf(directory);
        total += sample.weight();
        if (start.isPinned()) {
            pinned += sample.weight();
            return;
        }
        ByteString name = place.name();
        for (Node node = start; node != null; node = node.parent()) {
            node.branch().add(name.isEmpty() ? Branch.NO_SLICE : NameHash.sliceOf(name), sample.weight());
            name = node.directory().place().name();
        }
    }

    private @Nullable Inode find(long number) throws Refusal {
        Node known = nodes.get(number);
        return known != null ? known.directory() : number > 0 ? tree.find(number) : null;
    }

    private boolean has(Inode directory, ByteString name) {
        return (directory.stored().hasPartition() && !name.isEmpty())
                ? Partitions.ownerOf(directory.stored().getPartition(), name) == site.shard()
                : site.span().owns(directory.number());
    }

    private Node nodeOf(Inode directory) throws Refusal {
        Deque<Inode> unknown = new ArrayDeque<>();
        Inode current = directory;
        while (current != null && !nodes.containsKey(current.number())) {
            unknown.push(current);
            current = parentHere(current);
        }
        Node node = current == null ? null : nodes.get(current.number());
        while (node == null || !unknown.isEmpty()) {
            node = attach(unknown.pop(), node);
        }
        return node;
    }

    /** Null unless this shard has both the directory and its name, so that it would go with its parent. */
    private @Nullable Inode parentHere(Inode directory) throws Refusal {
        Inode parent =
                site.span().owns(directory.number()) ? find(directory.place().directory()) : null;
        return parent != null && has(parent, directory.place().name()) ? parent : null;
    }

    private Node attach(Inode directory, @Nullable Node parent) throws Refusal {
        boolean isHere = site.span().owns(directory.number());
        Totals totals = directory.stored().getTotals();
        Branch branch = new Branch(
                directory.number(),
                isHere && directory.number() != Defaults.ROOT_INODE,
                totals.getFiles() + totals.getDirectories(),
                Slices.at(site.shard(), Slices.of(directory, site.shard())));
        boolean isPinned = parent == null
                ? Pins.binding(site.span(), directory) != 0
                : parent.isPinned() || Pins.on(directory) != 0;
        (parent == null ? tops : parent.branch().children()).add(branch);
        Node node = new Node(directory, branch, parent, isPinned);
        nodes.put(directory.number(), node);
        return node;
    }
}
