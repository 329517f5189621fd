package io.cairn.metadata.snapshot;

import static java.util.Objects.requireNonNull;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.Filling;
import io.cairn.metadata.stored.InodeSet;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where things lie in the tree, found from below. */
final class Lineage {

    private final Reader reader;

    Lineage(Reader reader) {
        this.reader = reader;
    }

    static boolean hasSeveralNames(Inode inode) {
        return !inode.isDirectory() && inode.attributes().getLinks() > 1;
    }

    /** The places of the directories above a place, from the top down, and then the place itself. */
    private List<Place> pathTo(Place place) {
        List<Place> path = new ArrayList<>();
        for (Place at = place; at != null; at = reader.get(Tables.LOCATORS, Key.of(at.directory()))) {
            path.add(at);
        }
        return path.reversed();
    }

    /** Whether the inode is the top, or has a name below it. */
    boolean isWithin(Inode inode, long top) {
        return inode.number() == top
                || namesOf(inode).anyMatch(name -> pathTo(name).stream().anyMatch(above -> above.directory() == top));
    }

    private Stream<Place> namesOf(Inode inode) {
        Stream<Place> first = Stream.of(inode.place());
        return hasSeveralNames(inode) ? Stream.concat(first, new Tree(reader).aliases(inode.number())) : first;
    }

    /**
     * The highest entry on the way to a place that a snapshot has yet to take, as a place in that snapshot. Null if it has
     * taken them all.
     */
    @Nullable
    Place firstUntaken(Place place, long snapshot) {
        Tree tree = new Tree(reader);
        for (Place step : pathTo(place)) {
            for (long copy : copiesOf(step.directory())) {
                Place there = new Place(copy, step.name());
                if (fillingOf(copy).getSnapshot() == snapshot && !tree.isFilled(there)) {
                    return there;
                }
            }
        }
        return null;
    }

    List<Long> copiesOf(long directory) {
        InodeSet copies = reader.get(Tables.COPIES, Key.of(directory));
        return copies == null ? List.of() : copies.getInodesList();
    }

    /** For a directory that is unfilled. */
    Filling fillingOf(long copy) {
        return requireNonNull(reader.get(Tables.UNFILLED, Key.of(copy)));
    }
}
