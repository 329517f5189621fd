package io.cairn.metadata.move;

import static io.cairn.protocol.wire.ErrorCode.EBUSY;
import static io.cairn.protocol.wire.ErrorCode.EINVAL;
import static io.cairn.protocol.wire.ErrorCode.ENOTDIR;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.MoveTask;
import io.cairn.metadata.trash.Bins;
import io.cairn.protocol.layout.NameHash;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.Shed;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Queues moves, and logs each with its reason. */
public final class Orders {
    private static final int MAX_PATH_BYTES = 400;

    private final Site site;

    public Orders(Site site) {
        this.site = site;
    }

    /** For an administrator. One shard takes the whole tree, and several share the directory's names. */
    public void force(Inode directory, List<Integer> shards, String who) throws Refusal {
        if (!directory.isDirectory()) {
            throw Refusal.of(ENOTDIR, "only a directory is moved, with what is in it");
        }
        if (shards.isEmpty()
                || shards.size() > NameHash.SLICES
                || !shards.stream().allMatch(site::exists)) {
            throw Refusal.of(
                    EINVAL,
                    "name 1 to " + NameHash.SLICES + " shards, each from 1 to "
                            + site.span().shardCount());
        }
        if (!site.span().owns(directory.number())) {
            throw site.span().elsewhere(site.span().shardOfInode(directory.number()));
        }
        boolean isSplit = shards.stream().distinct().count() > 1;
        MoveTask task = MoveTask.newBuilder()
                .setTo(isSplit ? 0 : shards.getFirst())
                .addAllSlices(Slices.evenlyAmong(shards))
                .build();
        int pin = Pins.binding(site.span(), directory);
        if (pin != 0 && pin != task.getTo()) {
            throw Refusal.of(EBUSY, "it is pinned to shard " + pin + "; remove the pin first");
        }
        MoveTask queued = taskOf(directory);
        if (task.equals(queued)) {
            return;
        }
        if (queued != null) {
            throw Refusal.of(EBUSY, "it is being moved already; try again when that is done");
        }
        String list = shards.stream().distinct().map(String::valueOf).collect(Collectors.joining(", "));
        add(
                directory,
                task,
                isSplit ? "splits %s among shards " + list : "moves %s to shard " + list,
                who + " asked for it");
    }

    /** For a directory of this shard whose pin has been set. The sweep finds what is in other shards. */
    public void pinned(Inode directory) throws Refusal {
        int pin = Pins.on(directory);
        if (pin < 0 || pin > site.span().shardCount() + 1) {
            throw Refusal.of(
                    EINVAL,
                    "there is no shard " + Integer.toUnsignedString(pin) + "; the next new one is "
                            + (site.span().shardCount() + 1));
        }
        if (pin != site.shard() && site.exists(pin)) {
            move(directory, pin, "it is pinned there");
        }
    }

    void shed(Shed order, List<Sample> samples) throws Refusal {
        Survey survey = Survey.of(site, samples);
        Choice choice = survey.choose(order.getShare());
        for (Choice.Pick pick : choice.picks()) {
            Inode directory = site.directory(pick.directory());
            if (directory != null && pick.slices().isEmpty()) {
                move(directory, order.getTo(), order.getReason());
                // They would otherwise wait for all the cold bulk above and beside them.
                MoveTask ahead = MoveTask.newBuilder().setTo(order.getTo()).build();
                survey.hotSpotsBelow(pick.directory())
                        .forEach(spot -> site.local().put(Tables.MOVE_QUEUE, Key.of(spot), ahead));
            } else if (directory != null) {
                give(directory, pick.slices(), order.getTo(), false, order.getReason());
            }
        }
        if (choice.picks().isEmpty()) {
            log("keeps what it has, though " + order.getReason() + ": nothing that may move comes near the share");
        }
    }

    boolean isQueued(Inode directory) {
        return taskOf(directory) != null;
    }

    /** With all below it that is in this shard. */
    void move(Inode directory, int to, String reason) {
        String what = site.span().owns(directory.number()) ? "%s" : "its part of %s";
        add(directory, MoveTask.newBuilder().setTo(to).build(), "moves " + what + " to shard " + to, reason);
    }

    void give(Inode directory, List<Integer> slices, int to, boolean leavesSubtrees, String reason) {
        MoveTask task = MoveTask.newBuilder()
                .addAllSlices(Slices.each(slice -> slices.contains(slice) ? to : 0))
                .setLeavesSubtrees(leavesSubtrees)
                .build();
        String share = slices.size() + "/" + NameHash.SLICES;
        add(directory, task, "gives " + share + " of the names in %s to shard " + to, reason);
    }

    /** For names that are on their way from this shard, with no task to drive them. */
    void resume(Inode directory) {
        site.local().put(Tables.MOVE_QUEUE, Key.of(directory.number()), MoveTask.getDefaultInstance());
    }

    private @Nullable MoveTask taskOf(Inode directory) {
        return site.local().get(Tables.MOVE_QUEUE, Key.of(directory.number()));
    }

    /** @param deed has {@code %s} for the path */
    private void add(Inode directory, MoveTask task, String deed, String reason) {
        ByteString path = Bins.pathOf(site.span(), directory.number(), MAX_PATH_BYTES);
        String shown = path.size() == 1 ? ".../" + directory.place().name().toStringUtf8() : path.toStringUtf8();
        site.local().put(Tables.MOVE_QUEUE, Key.of(directory.number()), task);
        log(deed.replace("%s", shown.isEmpty() ? "/" : shown) + ": " + reason);
    }

    private void log(String deed) {
        site.span().onSealed(() -> Events.PLACEMENT.info("Metadata shard " + site.shard() + " " + deed));
    }
}
