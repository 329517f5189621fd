package io.cairn.metadata.state;

import static io.cairn.protocol.wire.ErrorCode.INTERNAL;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.Empty;
import io.cairn.consensus.Codec;
import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.stored.Answer;
import io.cairn.metadata.stored.Cloned;
import io.cairn.metadata.stored.Debt;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Filling;
import io.cairn.metadata.stored.Finish;
import io.cairn.metadata.stored.Incomplete;
import io.cairn.metadata.stored.InodeSet;
import io.cairn.metadata.stored.Intent;
import io.cairn.metadata.stored.Letter;
import io.cairn.metadata.stored.Linkage;
import io.cairn.metadata.stored.LockSet;
import io.cairn.metadata.stored.MoveRecord;
import io.cairn.metadata.stored.MoveTask;
import io.cairn.metadata.stored.RangeSet;
import io.cairn.metadata.stored.RelayoutTask;
import io.cairn.metadata.stored.ReservedBlock;
import io.cairn.metadata.stored.SessionRecord;
import io.cairn.metadata.stored.ShapeCopy;
import io.cairn.metadata.stored.ShardSet;
import io.cairn.metadata.stored.TrashRecord;
import io.cairn.metadata.stored.Unnamed;
import io.cairn.metadata.stored.XattrSet;
import io.cairn.protocol.Formats;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Layer;
import io.cairn.protocol.wire.RelayoutCounts;
import io.cairn.protocol.wire.TrashKey;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All that a shard stores. A table's id is never reused. */
public final class Tables {
    private static final Codec<Empty> NOTHING = Codec.of(Empty::toByteArray, Empty::parseFrom);
    private static final Codec<RangeSet> RANGES = Codec.of(RangeSet::toByteArray, RangeSet::parseFrom);
    private static final Codec<RelayoutTask> TASKS = Codec.of(RelayoutTask::toByteArray, RelayoutTask::parseFrom);

    /** One row: the format of the other tables. */
    public static final Table<Long> VERSION = Table.uncached(Formats.VERSION_TABLE, Codec.LONG);

    /** One row: the least id that has not been handed out. */
    public static final Table<Long> NEXT_ID = Table.cached(2, Codec.LONG);

    /** By directory and name. */
    public static final Table<EntryRecord> ENTRIES =
            Table.cached(3, Codec.of(EntryRecord::toByteArray, EntryRecord::parseFrom));

    /** By inode: the entry that holds it. */
    public static final Table<Place> LOCATORS = Table.cached(4, Codec.of(Place::toBytes, Place::fromBytes));

    /** By inode, directory and name: a file's other names. */
    public static final Table<Empty> ALIASES = Table.uncached(5, NOTHING);

    /** By session. */
    public static final Table<SessionRecord> SESSIONS =
            Table.cached(6, Codec.of(SessionRecord::toByteArray, SessionRecord::parseFrom));

    /** By session and sequence. */
    public static final Table<Answer> ANSWERS = Table.uncached(7, Codec.of(Answer::toByteArray, Answer::parseFrom));

    /** By content id divided by 64. */
    public static final Table<ReservedBlock> BLOCKS =
            Table.cached(8, Codec.of(ReservedBlock::toByteArray, ReservedBlock::parseFrom));

    /** By session: the keys of its blocks. */
    public static final Table<RangeSet> HOLDINGS = Table.cached(9, RANGES);

    /** By reserved content id: its granted objects, where they are more than object 0. */
    public static final Table<RangeSet> GRANTS = Table.uncached(10, RANGES);

    /** By a ticket that rises with time. */
    public static final Table<Content> PURGES = Table.uncached(11, Codec.of(Content::toByteArray, Content::parseFrom));

    /** By inode: the files that have {@code cut_at} set. */
    public static final Table<Empty> TRUNCATES = Table.uncached(12, NOTHING);

    /** By inode, for those that say they have extended attributes. */
    public static final Table<XattrSet> XATTRS =
            Table.uncached(13, Codec.of(XattrSet::toByteArray, XattrSet::parseFrom));

    /** By session, then 0 for a claim or 1 for locks, then inode: where to look when the session ends. */
    public static final Table<Empty> HELD = Table.uncached(14, NOTHING);

    /** By inode: the directories that are claimed. */
    public static final Table<Empty> CLAIMED_DIRECTORIES = Table.uncached(15, NOTHING);

    /** By inode. */
    public static final Table<LockSet> LOCKS = Table.cached(16, Codec.of(LockSet::toByteArray, LockSet::parseFrom));

    /** By session: those that may have a lease, which a new leader must wait for. */
    public static final Table<Empty> LEASES = Table.cached(17, NOTHING);

    /** By inode: the files that are abandoned. */
    public static final Table<Empty> RECOVERIES = Table.uncached(18, NOTHING);

    /** By inode: the directories whose totals have changed since they last reported to their parents. */
    public static final Table<Empty> UNREPORTED = Table.uncached(20, NOTHING);

    /** By directory, name, a zero byte and the version's complement, so that the newest of a name comes first. */
    public static final Table<TrashRecord> TRASH =
            Table.uncached(21, Codec.of(TrashRecord::toByteArray, TrashRecord::parseFrom));

    /** By owner, lifetime and version. */
    public static final Table<TrashKey> TRASH_QUEUES =
            Table.uncached(22, Codec.of(TrashKey::toByteArray, TrashKey::parseFrom));

    /** One row: the seconds that the trash's clock has counted. */
    public static final Table<Long> TRASH_CLOCK = Table.uncached(23, Codec.LONG);

    /** By layer: those that are frozen, and those that are a file's own but have another id than its inode. */
    public static final Table<Layer> LAYERS = Table.uncached(30, Codec.of(Layer::toByteArray, Layer::parseFrom));

    /** By inode: the directories of snapshots that have yet to get some of their entries. */
    public static final Table<Filling> UNFILLED = Table.cached(31, Codec.of(Filling::toByteArray, Filling::parseFrom));

    /** By directory: its unfilled copies. */
    public static final Table<InodeSet> COPIES = Table.cached(32, Codec.of(InodeSet::toByteArray, InodeSet::parseFrom));

    /** By unfilled directory and name: what was filled out of turn, or found absent. */
    public static final Table<Empty> FILLED_NAMES = Table.uncached(33, NOTHING);

    /** By snapshot and directory: those that are unfilled, or have filled names left to clear. */
    public static final Table<Empty> FILL_QUEUE = Table.uncached(34, NOTHING);

    /** At most one row, which is finished before anything else is decided. */
    public static final Table<Linkage> LINKAGE = Table.cached(35, Codec.of(Linkage::toByteArray, Linkage::parseFrom));

    /** By directory, and by 0 for all together: how far its re-layout has come. */
    public static final Table<RelayoutCounts> RELAYOUT_JOBS =
            Table.cached(50, Codec.of(RelayoutCounts::toByteArray, RelayoutCounts::parseFrom));

    /** By inode: the directories to search for files that do not follow their policy. */
    public static final Table<RelayoutTask> RELAYOUT_SEARCHES = Table.uncached(51, TASKS);

    /** By inode: the files to copy. */
    public static final Table<RelayoutTask> RELAYOUT_FILES = Table.uncached(52, TASKS);

    /** By inode: those that cannot be copied now. */
    public static final Table<RelayoutTask> RELAYOUT_ASIDE = Table.uncached(53, TASKS);

    /** One row: the session that makes the copies. */
    public static final Table<Long> RELAYOUT_SESSION = Table.cached(54, Codec.LONG);

    /** By directory: where it is to go. */
    public static final Table<MoveTask> MOVE_QUEUE =
            Table.uncached(160, Codec.of(MoveTask::toByteArray, MoveTask::parseFrom));

    /** By directory: those of other shards under which this one has anything, and its own that are split or pinned. */
    public static final Table<Empty> SEAMS = Table.cached(161, NOTHING);

    /** By the hash of its number: one inode in 64. */
    public static final Table<Long> CENSUS = Table.uncached(162, Codec.LONG);

    /** One row: the number of the last order to shed that was taken. */
    public static final Table<Long> LAST_ORDER = Table.cached(163, Codec.LONG);

    /** By inode: the files that are to be coded once they are quiet. */
    public static final Table<RelayoutTask> RELAYOUT_WAITING = Table.uncached(130, TASKS);

    /** By content id. */
    public static final Table<MoveRecord> MOVES =
            Table.uncached(131, Codec.of(MoveRecord::toByteArray, MoveRecord::parseFrom));

    /** By content id and inode: the files that have content of another number than their own. */
    public static final Table<Empty> FAMILIES = Table.uncached(132, NOTHING);

    /** By inode: the shard where one that was born here lives now. */
    public static final Table<Long> FORWARDS = Table.cached(140, Codec.LONG);

    /** By inode: those that were destroyed here, and whose birth shard may still forward them. */
    public static final Table<Empty> DEPARTED = Table.uncached(141, NOTHING);

    /** By directory: the shards that may have a copy of its shape. */
    public static final Table<ShardSet> SHARERS =
            Table.cached(142, Codec.of(ShardSet::toByteArray, ShardSet::parseFrom));

    /** By ticket: what other shards have locked here. */
    public static final Table<Intent> INTENTS = Table.uncached(143, Codec.of(Intent::toByteArray, Intent::parseFrom));

    /** By participant and ticket: committed writes that it has yet to acknowledge. */
    public static final Table<Finish> OUTBOX = Table.uncached(144, Codec.of(Finish::toByteArray, Finish::parseFrom));

    /** By split directory: what this shard has added to its counters. */
    public static final Table<EntryRecord> DELTAS = Table.cached(145, ENTRIES.codec());

    /** One row, once the shard has dealt with another: how many shards there are at least. */
    public static final Table<Long> SPANNING = Table.cached(146, Codec.LONG);

    /** By directory: this shard's copies of other shards'. */
    public static final Table<ShapeCopy> SHAPES =
            Table.uncached(147, Codec.of(ShapeCopy::toByteArray, ShapeCopy::parseFrom));

    /** By directory and name: the directory there that this shard has a copy of. */
    public static final Table<Long> SHAPE_PLACES = Table.uncached(148, Codec.LONG);

    /** By directory in another shard: what it has yet to be told. */
    public static final Table<Debt> DEBTS = Table.cached(180, Codec.of(Debt::toByteArray, Debt::parseFrom));

    /** By the shard that they go to, and number. */
    public static final Table<Letter> LETTERS = Table.uncached(181, Codec.of(Letter::toByteArray, Letter::parseFrom));

    /** By shard: the number of its last letter that has taken effect here. */
    public static final Table<Long> LETTERS_READ = Table.cached(182, Codec.LONG);

    /** By snapshot over several shards: how many took part in its cut, or 0 once it is filled in them all. */
    public static final Table<Long> WATCHED = Table.uncached(183, Codec.LONG);

    /** By shard: the last of its snapshots that this one was told to watch. */
    public static final Table<Long> LAST_CUTS = Table.cached(187, Codec.LONG);

    /** By such a snapshot, and a name, a source or a split copy: what has been done for other shards. */
    public static final Table<Cloned> CLONED = Table.uncached(184, Codec.of(Cloned::toByteArray, Cloned::parseFrom));

    /** By inode: the copies that nobody may see yet. */
    public static final Table<Incomplete> INCOMPLETE =
            Table.cached(185, Codec.of(Incomplete::toByteArray, Incomplete::parseFrom));

    /** At most one row: a snapshot that has yet to get its name. */
    public static final Table<Unnamed> UNNAMED =
            Table.uncached(186, Codec.of(Unnamed::toByteArray, Unnamed::parseFrom));

    private Tables() {}

    /** For a row that names its table by number. */
    public static Table<?> byId(int id) {
        Table<?> table = Index.BY_ID.get(id);
        if (table == null) {
            throw new IllegalArgumentException("there is no table " + id + ". Check that all nodes run the same Cairn");
        }
        return table;
    }

    /** False for a shard that has never had a leader. An unknown format is refused. */
    public static boolean isFormatted(Reader reader) throws Refusal {
        Long format = reader.get(VERSION, Key.EMPTY);
        if (format != null && format != Formats.TABLES) {
            throw new Refusal(
                    INTERNAL,
                    "the metadata is in format " + format + ", but this Cairn reads only format " + Formats.TABLES
                            + ". Run the version that wrote it.");
        }
        return format != null;
    }

    public static void format(Transaction transaction) {
        transaction.put(VERSION, Key.EMPTY, Formats.TABLES);
    }

    /** It is loaded on first use, and so after all the tables. */
    private static final class Index {
        static final Map<Integer, Table<?>> BY_ID = Stream.of(Tables.class.getFields())
                .filter(field -> field.getType() == Table.class)
                .map(Index::tableIn)
                .collect(Collectors.toMap(Table::id, table -> table));

        private static Table<?> tableIn(Field field) {
            try {
                return (Table<?>) requireNonNull(field.get(null));
            } catch (IllegalAccessException e) {
                throw new IllegalStateException("a public field cannot be read", e);
            }
        }
    }
}
