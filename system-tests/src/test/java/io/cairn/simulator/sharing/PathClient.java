package io.cairn.simulator.sharing;

import static io.cairn.simulator.Timeline.MILLI;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import io.cairn.client.behind.Loss;
import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.client.inode.InodeTree;
import io.cairn.client.inode.Listed;
import io.cairn.client.inode.Seen;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Remove;
import io.cairn.protocol.wire.Rename;
import io.cairn.protocol.wire.SetAttributes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** A simulated client, called by path as a kernel would call it. Time runs while a call waits. */
final class PathClient {
    /** @param text a file's bytes, or a link's target */
    record Node(Attributes.Type type, int mode, String text) {}

    final SimulatedBackend backend;
    final InodeTree tree;
    final List<Loss> losses = new ArrayList<>();
    private final World world;

    PathClient(World world, String name) {
        this(world, name, true);
    }

    PathClient(World world, String name, boolean writeBehind) {
        this.world = world;
        backend = new SimulatedBackend(world, name, SimulatedShard.MOUNT);
        tree = new InodeTree(backend, false, _ -> Futures.done(), writeBehind ? losses::add : null);
    }

    <T> T finish(CompletableFuture<T> call) {
        while (!call.isDone()) {
            world.run(MILLI);
        }
        return call.join();
    }

    /** Null if the last name is absent. The root's path is empty. */
    Attributes stat(String path) {
        if (path.isEmpty()) {
            return finish(tree.attributes(Defaults.ROOT_INODE)).attributes();
        }
        Seen seen = finish(tree.lookup(inode(parentOf(path)), nameOf(path))).inode();
        return seen == null ? null : seen.attributes();
    }

    long inode(String path) {
        return stat(path).getInode();
    }

    void makeDirectory(String path) {
        finish(tree.makeDirectory(Program.USER, visit(path), nameOf(path), 0755));
    }

    void makeSymlink(String path, String target) {
        finish(tree.makeSymlink(Program.USER, visit(path), nameOf(path), ByteString.copyFromUtf8(target)));
    }

    FileHandle begin(String path, String text) {
        FileHandle file = finish(tree.create(Program.USER, visit(path), nameOf(path), 0644, true, false))
                .handle();
        finish(file.write(0, Unpooled.copiedBuffer(text, UTF_8)));
        return file;
    }

    void close(FileHandle file) {
        finish(tree.flush(file));
        Futures.background(tree.close(file));
    }

    void create(String path, String text) {
        close(begin(path, text));
    }

    void append(String path, String text) {
        FileHandle file = finish(tree.open(inode(path), true, false));
        finish(file.append(Unpooled.copiedBuffer(text, UTF_8)));
        close(file);
    }

    void remove(String path) {
        boolean directory = stat(path).getType() == Attributes.Type.DIRECTORY;
        finish(tree.remove(
                Program.USER, visit(path), nameOf(path), directory ? Remove.Expect.DIRECTORY : Remove.Expect.FILE));
    }

    void rename(String from, String to) {
        finish(tree.rename(
                Program.USER,
                Rename.newBuilder()
                        .setFrom(Locations.of(visit(from), nameOf(from)))
                        .setTo(Locations.of(visit(to), nameOf(to)))
                        .setReplace(true)
                        .build()));
    }

    void chmod(String path, int mode) {
        finish(tree.setAttributes(
                Program.USER,
                inode(path),
                SetAttributes.newBuilder().setMode(mode).build()));
    }

    /** Everything below a directory, by path. */
    SortedMap<String, Node> describe(String directory) {
        SortedMap<String, Node> nodes = new TreeMap<>();
        for (Listed.Child child :
                finish(tree.list(inode(directory), ByteString.EMPTY)).children()) {
            String path = directory + "/" + child.name().toStringUtf8();
            Attributes inode = child.found().inode().attributes();
            String text = inode.getType() == Attributes.Type.FILE
                    ? read(inode.getInode())
                    : inode.getTarget().toStringUtf8();
            nodes.put(path, new Node(inode.getType(), inode.getMode(), text));
            if (inode.getType() == Attributes.Type.DIRECTORY) {
                nodes.putAll(describe(path));
            }
        }
        return nodes;
    }

    static String parentOf(String path) {
        return path.substring(0, path.lastIndexOf('/'));
    }

    private String read(long inode) {
        FileHandle file = finish(tree.open(inode, false, false));
        ByteBuf data = finish(file.read(0, 1 << 16));
        String text = data.toString(UTF_8);
        data.release();
        finish(tree.close(file));
        return text;
    }

    /** Looks a name up before it is changed, and gives its directory. */
    private long visit(String path) {
        stat(path);
        return inode(parentOf(path));
    }

    private static ByteString nameOf(String path) {
        return ByteString.copyFromUtf8(path.substring(path.lastIndexOf('/') + 1));
    }
}
