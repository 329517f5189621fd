package io.cairn.metadata.relayout;

import static java.util.Objects.requireNonNullElse;

import io.cairn.consensus.Key;
import io.cairn.metadata.content.Contents;
import io.cairn.metadata.snapshot.Families;
import io.cairn.metadata.span.Want;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Unit;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.map.Pools;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Layer;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.SharedRun;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The frozen generations of all files that have one content id, and the pool that each belongs in. A generation is stored
 * once, so it follows the eldest file that shows it, unless another has a policy that survives more losses. A snapshot
 * that is under no policy has a say only in its own turn, and only if no elder has one, whose turn would undo it.
 *
 * <p>What is read here serves every member's turn, for as long as the generations' counts stay the same.
 */
public final class RelayoutFamily {
    static final int MAX_FILES = 8192;

    /** Numbers tell the age only within one shard. */
    private static final Comparator<Inode> ELDEST_FIRST = Comparator.<Inode, Boolean>comparing(
                    file -> file.stored().getIsCopy())
            .thenComparingLong(Inode::number);

    /** The file whose turn it is, and the layout that it wants. */
    record Asker(Inode file, Layout wanted, Set<Long> generations) {
        Asker(Inode file, Layout wanted) {
            this(
                    file,
                    wanted,
                    file.content().getSharedList().stream()
                            .map(SharedRun::getGeneration)
                            .collect(Collectors.toSet()));
        }
    }

    /** One generation, as far as any file shows it. */
    static final class Frozen {
        private final Content.Builder content;
        private final SharedRun.Builder run;
        private final Inode eldest;
        private final List<Layout> wishes = new ArrayList<>();
        private @Nullable Inode eldestWithSay;
        private List<Range> objects = List.of();
        private long lowestFile = Long.MAX_VALUE;
        private @Nullable Layer counts;

        private Frozen(Inode eldest, Content shown, SharedRun run) {
            this.content = Contents.empty(shown.getId(), shown.getLayout());
            this.run = run.toBuilder();
            this.eldest = eldest;
        }

        long generation() {
            return run.getGeneration();
        }

        /** No file of a lower number showed it. */
        long lowestFile() {
            return lowestFile;
        }

        /** As the content of a file that shows all of it. */
        Content content() {
            Content.Builder whole = content.clone().addAllWritten(objects);
            objects.forEach(range ->
                    whole.addShared(run.clone().setStart(range.getStart()).setEnd(range.getEnd())));
            return whole.build();
        }

        int wantedPool(@Nullable Asker asker) {
            List<Layout> heard = new ArrayList<>(wishes);
            Inode first = eldestWithSay;
            if (asker != null
                    && asker.generations().contains(generation())
                    && (first == null || ELDEST_FIRST.compare(asker.file(), first) < 0)) {
                heard.addFirst(asker.wanted());
                first = asker.file();
            }
            int pool = first != null && first.number() == eldest.number() ? poolFor(heard.getFirst()) : run.getPool();
            for (Layout wish : heard) {
                pool = Pools.toleranceOf(poolFor(wish)) > Pools.toleranceOf(pool) ? poolFor(wish) : pool;
            }
            return pool;
        }

        /** What has been coded stays so, however short it is cut. */
        private int poolFor(Layout wish) {
            return wish.getCode() == run.getPool()
                    ? run.getPool()
                    : RelayoutRules.poolFor(wish, Extent.bytesBefore(content.getLayout(), objects, run.getSize()));
        }

        private long layer() {
            return Generations.layer(content.getId(), generation());
        }
    }

    private final Map<Long, Frozen> generations = new LinkedHashMap<>();
    private final long content;
    private final int size;

    private RelayoutFamily(RelayoutSite site, long content) throws Refusal {
        // No snapshot may join unseen while the members are fetched, since it could show more than they do by then.
        site.span()
                .require(List.of(Want.page(
                        Births.shardOf(content),
                        Tables.FAMILIES,
                        content,
                        Key.of(content, 0),
                        MAX_FILES + 1,
                        Unit.Grip.LOCK)));
        List<Inode> files =
                new ArrayList<>(new Families(site.transaction()).after(site.span(), content, 0, MAX_FILES + 1));
        this.content = content;
        this.size = files.size();
        if (isTooLarge()) {
            return;
        }
        files.sort(ELDEST_FIRST);
        site.span()
                .requireInodes(
                        files.stream().map(file -> file.place().directory()).toList(), Unit.Grip.PEEK);
        List<Inode> deleted = new ArrayList<>();
        for (Inode file : files) {
            Layout wanted = site.search().wantedBy(file);
            if (wanted == null) {
                deleted.add(file);
            } else {
                boolean hasSay = !file.stored().getIsCopy()
                        || site.policies().choosesRedundancy(site.tree().parentOf(file));
                add(file, hasSay ? wanted : null);
            }
        }
        deleted.forEach(file -> add(file, null));
        if (RelayoutNotes.isWorthKeeping(size)) {
            site.span()
                    .require(generations.values().stream()
                            .map(frozen -> Want.row(
                                    Births.shardOf(frozen.layer()),
                                    Tables.LAYERS,
                                    Key.of(frozen.layer()),
                                    Unit.Grip.PEEK))
                            .toList());
            generations.values().forEach(frozen -> frozen.counts = countsOf(site, frozen));
        }
    }

    /** As it was last read, if that still tells the asker what to do next. */
    static RelayoutFamily of(RelayoutSite site, long content, @Nullable Asker asker) throws Refusal {
        RelayoutNotes notes = site.notes();
        RelayoutFamily known = notes.family(content);
        if (known != null && known.serves(site, asker)) {
            return known;
        }
        RelayoutFamily family = new RelayoutFamily(site, content);
        site.span().onSealed(() -> notes.keep(content, family));
        return family;
    }

    int size() {
        return size;
    }

    boolean isTooLarge() {
        return size > MAX_FILES;
    }

    /** The first generation that is not in the pool where it belongs. */
    @Nullable
    Frozen misplaced(@Nullable Asker asker) {
        return generations.values().stream()
                .filter(frozen -> frozen.wantedPool(asker) != frozen.run.getPool())
                .findFirst()
                .orElse(null);
    }

    /** The generation, if it belongs in this pool. */
    @Nullable
    Frozen boundFor(RelayoutSite site, long generation, int pool, @Nullable Asker asker) throws Refusal {
        Frozen frozen = generations.get(generation);
        if (RelayoutNotes.isWorthKeeping(size)
                && (frozen == null || !Objects.equals(frozen.counts, countsOf(site, frozen)))) {
            frozen = new RelayoutFamily(site, content).generations.get(generation);
        }
        return frozen != null && frozen.wantedPool(asker) == pool ? frozen : null;
    }

    /** Whether some of the asker's data follows another file's policy, and so not its own. */
    boolean overrules(Asker asker) {
        return asker.generations().stream()
                .map(generations::get)
                .anyMatch(frozen -> frozen != null && frozen.poolFor(asker.wanted()) != frozen.wantedPool(asker));
    }

    /** It forgets the generations that have been moved, or that no file shows any more. */
    private boolean serves(RelayoutSite site, @Nullable Asker asker) {
        for (Frozen next = misplaced(asker); next != null; next = misplaced(asker)) {
            Layer counts = countsOf(site, next);
            if (counts != null) {
                return counts.equals(next.counts);
            }
            generations.remove(next.generation());
        }
        return isTooLarge()
                || (asker != null
                        && asker.generations().stream()
                                .map(generations::get)
                                .allMatch(frozen ->
                                        frozen != null && Objects.equals(frozen.counts, countsOf(site, frozen))));
    }

    private static @Nullable Layer countsOf(RelayoutSite site, Frozen frozen) {
        return site.transaction().get(Tables.LAYERS, Key.of(frozen.layer()));
    }

    private void add(Inode file, @Nullable Layout say) {
        Content shown = file.content();
        for (SharedRun run : shown.getSharedList()) {
            Frozen frozen = generations.computeIfAbsent(run.getGeneration(), _ -> new Frozen(file, shown, run));
            frozen.objects = Ranges.plus(frozen.objects, Generations.objectsOf(run));
            frozen.run.setSize(Math.max(frozen.run.getSize(), run.getSize()));
            frozen.lowestFile = Math.min(frozen.lowestFile, file.number());
            if (say != null && !frozen.wishes.contains(say)) {
                frozen.wishes.add(say);
                frozen.eldestWithSay = requireNonNullElse(frozen.eldestWithSay, file);
            }
        }
    }
}
