package io.cairn.bench.compare;

import io.cairn.bench.contender.GlusterFs;
import io.cairn.bench.report.Goal;
import io.cairn.bench.report.Goal.TimesBest;
import io.cairn.bench.report.Goal.TimesPeer;
import io.cairn.bench.report.Row;
import io.cairn.bench.rig.MountPoint;
import io.cairn.bench.rig.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The life of a source tree on each mount. A step that finds no tree unpacks one first, untimed. */
final class TreeWork {
    static final Map<Row, Goal> GOALS_WITH_WRITE_BEHIND =
            Map.of(Step.UNTAR.row, new TimesBest(10), Step.RM.row, new TimesBest(2));

    private static final int MOST_FILES_TO_REHEARSE = 500;

    private final Site machine;
    private final int files;
    private final Map<Entrant, TreeCopy> copies = new HashMap<>();
    private @Nullable SourceTree tree;

    private enum Step {
        UNTAR("Untar a source tree", new TimesBest(2)),
        LS("`ls -lR`", new TimesBest(2)),
        GREP("`grep -r`", new TimesBest(2)),
        RM("`rm -r`", new TimesPeer(2, GlusterFs.NAME));

        @SuppressWarnings("ImmutableEnumChecker") // A row's list is unmodifiable.
        final Row row;

        Step(String title, Goal goal) {
            this.row = Row.cost(title + " (s)", goal);
        }
    }

    private TreeWork(Site machine, int files) {
        this.machine = machine;
        this.files = files;
    }

    /** In the order that needs just one tree for each round. The archives are made in the machine's site. */
    static List<Event> events(Site machine, int files) {
        TreeWork whole = new TreeWork(machine, files);
        TreeWork small = new TreeWork(machine, Math.min(files, MOST_FILES_TO_REHEARSE));
        return Arrays.stream(Step.values())
                .<Event>map(step -> new Tool(step, whole, small))
                .toList();
    }

    private double run(Step step, Entrant entrant) throws IOException, InterruptedException {
        return switch (step) {
            case UNTAR -> {
                TreeCopy copy = newCopy(entrant);
                double seconds = copy.untar();
                copy.verify();
                yield seconds;
            }
            case LS -> copyOn(entrant).list();
            case GREP -> copyOn(entrant).search();
            case RM -> {
                double seconds = copyOn(entrant).remove();
                copies.remove(entrant);
                yield seconds;
            }
        };
    }

    private TreeCopy copyOn(Entrant entrant) throws IOException, InterruptedException {
        TreeCopy copy = copies.get(entrant);
        if (copy == null) {
            copy = newCopy(entrant);
            copy.untar();
            entrant.settle();
        }
        return copy;
    }

    private TreeCopy newCopy(Entrant entrant) throws IOException, InterruptedException {
        if (tree == null) {
            tree = SourceTree.generate(machine, files);
        }
        MountPoint mount = MountPoint.of(entrant.site());
        Path directory = Files.createTempDirectory(mount.path(), "tree");
        TreeCopy copy = new TreeCopy(tree, entrant.site(), directory, mount::dropKernelCaches);
        copies.put(entrant, copy);
        return copy;
    }

    private record Tool(Step step, TreeWork whole, TreeWork small) implements Event {
        @Override
        public String id() {
            return step.name().toLowerCase(Locale.ROOT);
        }

        @Override
        public Map<Row, Double> measure(Entrant entrant, Duration time) throws IOException, InterruptedException {
            return Map.of(step.row, whole.run(step, entrant));
        }

        @Override
        public void rehearse(Entrant entrant, Duration time) throws IOException, InterruptedException {
            small.run(step, entrant);
        }
    }
}
