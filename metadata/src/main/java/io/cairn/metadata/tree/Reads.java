package io.cairn.metadata.tree;

import static io.cairn.protocol.wire.ErrorCode.EINVAL;
import static io.cairn.protocol.wire.ErrorCode.EISDIR;
import static io.cairn.protocol.wire.ErrorCode.ENOTDIR;

import io.cairn.metadata.access.Caller;
import io.cairn.metadata.access.PathWalk;
import io.cairn.metadata.access.Reach;
import io.cairn.metadata.access.Slot;
import io.cairn.metadata.access.Subtree;
import io.cairn.metadata.capability.Observer;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Paging;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Entry;
import io.cairn.protocol.wire.ListDirectory;
import io.cairn.protocol.wire.Lookup;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Open;
import io.cairn.protocol.wire.Page;
import io.cairn.protocol.wire.Stat;
import java.util.List;

/** The reads that need no transaction, so that a follower can answer them too. */
public final class Reads {
    private static final int MAX_PAGE = 2048;

    private final Tree tree;
    private final Reach reach;
    private final Caller caller;
    private final Observer observer;
    private final PathWalk paths;

    public Reads(Tree tree, Reach reach, Observer observer) {
        this.observer = observer;
        this.tree = tree;
        this.reach = reach;
        this.caller = reach.caller();
        this.paths = new PathWalk(tree, reach, observer);
    }

    public static boolean includes(MetadataRequest request) {
        return request.hasStat() || request.hasLookup() || request.hasOpen() || request.hasList();
    }

    public MetadataReply.Builder answer(MetadataRequest request) throws Refusal {
        if (request.hasStat()) {
            return stat(request.getStat());
        }
        if (request.hasLookup()) {
            return lookUp(request.getLookup());
        }
        return request.hasOpen() ? observer.show(open(request.getOpen())).fullReply() : list(request.getList());
    }

    private MetadataReply.Builder stat(Stat stat) throws Refusal {
        Inode inode = paths.findOrPass(stat.getLocation(), stat.getFollow());
        return reach.subtree().isPassage(inode)
                ? Subtree.describe(inode)
                : observer.show(inode).reply();
    }

    private MetadataReply.Builder lookUp(Lookup lookup) throws Refusal {
        if (PathWalk.contains(lookup.getName(), '/')) {
            throw Refusal.of(EINVAL, "a name cannot hold a slash");
        }
        Slot slot = paths.lastOf(Locations.of(lookup.getDirectory(), lookup.getName()));
        Inode found = paths.lookUp(slot);
        MetadataReply.Builder reply = found == null
                ? MetadataReply.newBuilder()
                : observer.show(reach.subtree().requireInside(found)).fullReply();
        return reply.setDirectory(observer.glance(slot.directory()));
    }

    /** Finds the file and checks the permission. It leaves telling the observer to the caller. */
    public Inode open(Open open) throws Refusal {
        Inode inode = paths.find(open.getLocation(), true);
        if (inode.isDirectory() && open.getWrite()) {
            throw Refusal.of(EISDIR);
        }
        if (open.getWrite()) {
            inode.requireWritable();
        }
        if (open.getLocation().getPath().isEmpty()) {
            reach.requireAccess(inode, open.getRead(), open.getWrite());
        } else {
            caller.requireAccess(inode, open.getRead(), open.getWrite());
        }
        return inode.requireFile();
    }

    private MetadataReply.Builder list(ListDirectory list) throws Refusal {
        Inode directory = paths.find(list.getLocation(), true);
        if (!directory.isDirectory()) {
            throw Refusal.of(ENOTDIR);
        }
        caller.requireAccess(directory, true, false);
        observer.show(directory);
        boolean maySearch = caller.maySearch(directory);
        int limit = Paging.limit(list.getLimit(), MAX_PAGE);
        List<Tree.Child> children = tree.children(directory.number(), list.getAfter(), limit + 1);
        Page.Builder page = Page.newBuilder().setDirectory(directory.number()).setMore(children.size() > limit);
        for (Tree.Child child : children.subList(0, Math.min(limit, children.size()))) {
            Inode inode = child.inode();
            page.addEntries(Entry.newBuilder()
                    .setName(child.name())
                    .setAttributes(maySearch ? observer.show(inode).attributes() : asReaddirShows(inode.attributes())));
        }
        return MetadataReply.newBuilder().setPage(page).setDirectory(directory.attributes());
    }

    private static Attributes asReaddirShows(Attributes attributes) {
        return Attributes.newBuilder()
                .setInode(attributes.getInode())
                .setType(attributes.getType())
                .build();
    }
}
