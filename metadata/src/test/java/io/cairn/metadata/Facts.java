package io.cairn.metadata;

import com.google.protobuf.ByteString;
import com.google.protobuf.TextFormat;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.token.Tokens;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.Permit;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.SharedRun;
import io.cairn.protocol.wire.Totals;
import io.cairn.protocol.wire.UnfinishedTruncate;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What a transcript may expect of an answer. The first fact is {@code ok} or the error code. Times are in seconds. */
final class Facts {
    private Facts() {}

    static List<String> of(Answer answer) {
        if (answer.hasFailure()) {
            return List.of(answer.getFailure().getCode().name());
        }
        MetadataReply reply = answer.getReply();
        Attributes attributes = reply.getAttributes();
        Content content = reply.getContent();
        Totals totals = reply.getTotals();
        return List.of(
                "ok",
                "inode=" + attributes.getInode(),
                "type=" + attributes.getType(),
                "mode=" + Integer.toOctalString(attributes.getMode()),
                "owner=" + attributes.getUid() + ":" + attributes.getGid(),
                "links=" + attributes.getLinks(),
                "size=" + attributes.getSize(),
                "atime=" + TimeUnit.NANOSECONDS.toSeconds(attributes.getAtime()),
                "mtime=" + TimeUnit.NANOSECONDS.toSeconds(attributes.getMtime()),
                "ctime=" + TimeUnit.NANOSECONDS.toSeconds(attributes.getCtime()),
                "target=" + attributes.getTarget().toStringUtf8(),
                "content=" + content.getId(),
                "era=" + content.getEra(),
                "cut=" + (content.hasCutAt() ? content.getCutAt() : "none"),
                "written=" + ranges(content.getWrittenList()),
                "shared="
                        + ranges(content.getSharedList().stream()
                                .map(Generations::objectsOf)
                                .toList()),
                "visible=" + join(content.getSharedList(), SharedRun::getSize),
                "granted=" + ranges(content.getGrantedList()),
                "objects=" + reply.getLayout().getObjectSize(),
                "names=" + join(reply.getPage().getEntriesList(), entry -> TextFormat.escapeBytes(entry.getName())),
                "modes="
                        + join(
                                reply.getPage().getEntriesList(),
                                e -> Integer.toOctalString(e.getAttributes().getMode())),
                "more=" + (reply.getPage().getMore() || reply.getInodes().getMore()),
                "purges=" + join(reply.getChores().getPurgesList(), c -> c.getId() + ranges(c.getGrantedList())),
                "truncates=" + join(reply.getChores().getTruncatesList(), UnfinishedTruncate::getInode),
                "inodes="
                        + join(
                                reply.getInodes().getInodesList(),
                                i -> i.getAttributes().getInode() + "*" + i.getNames()),
                "device=" + attributes.getDevice(),
                "version=" + attributes.getVersion(),
                "xattrs=" + attributes.getHasXattrs(),
                "directory=" + reply.getDirectory().getInode(),
                "values=" + join(reply.getValuesList(), ByteString::toStringUtf8),
                "policy=" + reply.getPolicy().getObjectSize() + "/"
                        + reply.getPolicy().getStripe().getUnit() + "x"
                        + reply.getPolicy().getStripe().getCount(),
                "layout=" + layout(content.getLayout()),
                "buffers=" + (reply.hasDirectoryLayout() ? layout(reply.getDirectoryLayout()) : "none"),
                "owned="
                        + join(
                                reply.getOwnedList(),
                                d -> d.getInode() + "*" + d.getEntries() + (d.getUnshared() ? "" : "+")),
                "steps=" + reply.getStepsCount(),
                "claim=" + reply.getClaim().name().replace("CLAIM_", ""),
                "cache=" + join(reply.getGrants().getCacheList(), id -> id),
                "read=" + join(reply.getGrants().getReadList(), id -> id),
                "changed=" + join(reply.getChangedList(), a -> a.getInode() + "*" + a.getLinks()),
                "entries=" + join(reply.getNamesList(), name -> name.getName().toStringUtf8() + ">" + name.getInode()),
                "replayed=" + reply.getReplayed(),
                "lock="
                        + (reply.hasLock()
                                ? reply.getLock().getStart() + "-"
                                        + reply.getLock().getLast()
                                : "none"),
                "pid=" + reply.getLock().getPid(),
                "recoveries="
                        + join(
                                reply.getChores().getRecoveriesList(),
                                r -> r.getInode() + "@" + r.getContent().getEra() + ":" + r.getSize()
                                        + (r.getRecoverTail() ? "+" : "")),
                "usage=" + totals.getBytes() + "/" + totals.getFiles() + "/" + totals.getDirectories(),
                "deleted=" + totals.getTrashBytes() + "/" + totals.getTrashFiles(),
                "trash="
                        + join(
                                reply.getTrash().getItemsList(),
                                item -> item.getPath().toStringUtf8()),
                "restored=" + reply.getRestored().getRestored() + "-"
                        + reply.getRestored().getKept(),
                "token=" + rights(Tokens.permitOf(reply.getToken())),
                "room=" + reply.getRoom(),
                "quota=" + reply.getUnderQuota(),
                "freeing=" + reply.getFreeing(),
                "pool=" + content.getLayout().getPool(),
                "due=" + (reply.hasLayout() ? reply.getLayout().getPool() : "none"),
                "busy=" + reply.getBeingWritten(),
                "pools=" + join(content.getSharedList(), run -> poolName(run.getPool())),
                "moving="
                        + (reply.hasMovingTo()
                                ? poolName(reply.getMovingTo().getShared(0).getPool())
                                : "none"),
                "goes-on=" + reply.getGoesOn(),
                "waiting=" + reply.getRelayout().getWaiting(),
                "purged-from="
                        + join(
                                reply.getChores().getPurgesList(),
                                c -> poolName(c.getLayout().getPool())),
                "queued=" + join(reply.getRelayoutOffer().getFilesList(), id -> id),
                "searching=" + reply.getRelayout().getDirectories(),
                "left=" + reply.getRelayout().getFilesLeft(),
                "done=" + reply.getRelayout().getFilesDone(),
                "aside=" + reply.getRelayout().getShared() + "+"
                        + reply.getRelayout().getFailed(),
                "path=" + reply.getPath().toStringUtf8(),
                "retired=" + join(reply.getRetired().getRetiredList(), id -> id),
                "unknown=" + join(reply.getRetired().getUnknownList(), id -> id));
    }

    private static String poolName(int pool) {
        return Code.isCoded(pool) ? Code.of(pool).toString() : Integer.toString(pool);
    }

    /** Read, write, and change objects. */
    private static String rights(Permit permit) {
        return (permit.getRead() ? "r" : "-") + (permit.getWrite() ? "w" : "-") + (permit.getSerial() != 0 ? "c" : "-");
    }

    private static String layout(Layout layout) {
        return layout.getObjectSize() + "/" + layout.getStripeUnit() + "x" + layout.getStripeCount();
    }

    private static String ranges(List<Range> ranges) {
        return join(ranges, range -> "[" + range.getStart() + "," + range.getEnd() + ")");
    }

    private static <T> String join(List<T> items, Function<T, Object> show) {
        return items.stream().map(show).map(String::valueOf).collect(Collectors.joining(","));
    }
}
