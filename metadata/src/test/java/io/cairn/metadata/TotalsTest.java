package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.metadata.space.Records;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Entry;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.RequestId;
import io.cairn.protocol.wire.Totals;
import io.cairn.protocol.wire.TrashKey;
import io.cairn.protocol.wire.TrashedItem;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class TotalsTest {
    static final List<String> CHANGES = List.of(
            "mkdir-p %s",
            "mkdir %s",
            "create %s",
            "create %s",
            "replace %s",
            "symlink %s x",
            "truncate %s 1000",
            "truncate %s 7",
            "link %s %s",
            "link %s %s",
            "mv %s %s",
            "mv %s %s",
            "exchange %s %s",
            "remove %s",
            "remove %s",
            "remove %s",
            "purge %s",
            "set-policy %s trash_seconds: 0",
            "set-policy %s trash_seconds: 5",
            "set-policy %s max_files: 12");

    private final Scenario scenario = new Scenario();
    private final TestShard shard = scenario.shard;
    private long sequence;

    @Test
    void aCreateWritesNoDirectoryButItsOwn() {
        scenario.run("""
                mkdir-p /a/b/c
                du /            => usage=0/0/4
                hold
                create /a/b/c/f => waits
                create /a/b/c/g => waits
                commit          => ok ok
                """);
        assertThat(shard.rows(Tables.UNREPORTED)).isOne();
        scenario.run("crash").run("wait 1");
        assertThat(shard.rows(Tables.UNREPORTED)).isZero();
        scenario.run("du /a => usage=0/2/3");
    }

    @Test
    void aFirstNameCannotPushItsFileIntoAFullTreeAndTheRefusalSaysWhatToDo() {
        scenario.run("""
                set-policy / trash_seconds: 0
                mkdir /full
                set-policy /full max_files: 1
                create /outside
                link /outside /full/alias
                create /full/own
                """);

        assertThat(call("remove /outside").getFailure().getMessage())
                .contains("'full' may hold 1", "another name in there", "remove that one first");

        scenario.run("""
                remove /full/alias => ok
                remove /outside    => ok
                """);
    }

    @Test
    void totalsMatchTheRecordsAfterAnyChangesAndNothingIsLeftAtTheEnd() {
        Random random = new Random(Long.getLong("seed", 6));
        for (int step = 0; step < 2000; step++) {
            call(CHANGES.get(random.nextInt(CHANGES.size())).formatted(path(random), path(random)));
            switch (random.nextInt(60)) {
                case 0 -> scenario.run("crash");
                case 1 -> scenario.run("wait 1");
                case 2, 3, 4 -> restoreOne(random);
                case 5, 6 -> compare(path(random));
                default -> {}
            }
        }
        compare("/");

        liftQuotasBelow(""); // Or a file's first name could not go while it has another in a full tree.
        removeBelow("");
        while (call("purge /").getReply().getTrash().getItemsCount() > 0) {
            compare("/");
        }
        scenario.run("du / => usage=0/0/1 deleted=0/0");
        assertThat(shard.rows(Tables.ENTRIES)).isOne();
        assertThat(shard.rows(Tables.LOCATORS)).isOne();
        assertThat(shard.rows(Tables.TRASH_QUEUES) + shard.rows(Tables.ALIASES)).isZero();
    }

    static String path(Random random) {
        return random.ints(1 + random.nextInt(3), 0, 3).mapToObj(n -> "/" + n).collect(Collectors.joining());
    }

    private void restoreOne(Random random) {
        List<TrashedItem> items = call("trash /").getReply().getTrash().getItemsList();
        if (!items.isEmpty()) {
            TrashKey key = items.get(random.nextInt(items.size())).getKey();
            call(
                    random.nextBoolean()
                            ? "restore " + key.getDirectory()
                            : "restore_item { key { directory: %d name: '%s' version: %d } }"
                                    .formatted(key.getDirectory(), key.getName().toStringUtf8(), key.getVersion()));
        }
    }

    private void liftQuotasBelow(String path) {
        for (Entry entry : call("ls " + path + "/").getReply().getPage().getEntriesList()) {
            if (entry.getAttributes().getType() == Attributes.Type.DIRECTORY) {
                String child = path + "/" + entry.getName().toStringUtf8();
                call("set-policy " + child + " max_files: 1000000");
                liftQuotasBelow(child);
            }
        }
    }

    private void removeBelow(String path) {
        for (Entry entry : call("ls " + path + "/").getReply().getPage().getEntriesList()) {
            String child = path + "/" + entry.getName().toStringUtf8();
            if (entry.getAttributes().getType() == Attributes.Type.DIRECTORY) {
                removeBelow(child);
            }
            assertThat(call("remove " + child).getFailure().getMessage())
                    .as(child)
                    .isEmpty();
        }
    }

    private void compare(String path) {
        Answer found = call("lstat " + path);
        if (!found.hasReply()) {
            return;
        }
        Totals totals = call("du " + path).getReply().getTotals();
        Reader reader = shard.group.staleReader();
        Totals.Builder sum = Totals.newBuilder();
        for (Row<Place> row : reader.scan(Tables.LOCATORS, Key.EMPTY, null, Integer.MAX_VALUE)) {
            Inode inode = Records.inode(reader, row.key().longAt(0));
            if (isWithin(reader, inode, found.getReply().getAttributes().getInode())) {
                add(sum, inode);
            }
        }
        assertThat(totals).isEqualTo(sum.build());
    }

    private static boolean isWithin(Reader reader, Inode inode, long top) {
        return inode.number() == top
                || (inode.home() != 0 && isWithin(reader, Records.inode(reader, inode.home()), top));
    }

    private static void add(Totals.Builder sum, Inode inode) {
        long size = inode.attributes().getSize();
        if (inode.attributes().getLinks() == 0) {
            sum.setTrashFiles(sum.getTrashFiles() + 1).setTrashBytes(sum.getTrashBytes() + size);
        } else if (inode.isDirectory()) {
            sum.setDirectories(sum.getDirectories() + 1);
        } else {
            sum.setFiles(sum.getFiles() + 1).setBytes(sum.getBytes() + size);
        }
    }

    private Answer call(String command) {
        RequestId.Builder id = RequestId.newBuilder()
                .setClient(scenario.session(TestShard.ROOT))
                .setSequence(1000 + ++sequence);
        Answer answer =
                shard.call(TestShard.ROOT, Commands.parse(command).setId(id).build());
        assertThat(answer.getFailure().getCode()).as(command).isNotIn(ErrorCode.EIO, ErrorCode.INTERNAL);
        return answer;
    }
}
