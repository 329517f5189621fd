package io.cairn.simulator.sharing;

import static io.cairn.simulator.Timeline.MILLI;
import static io.cairn.simulator.Timeline.SECOND;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Remove;
import io.cairn.protocol.wire.Rename;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A directory in which programs create, replace, remove and look up a few names. A file holds its own inode number. */
final class SharedDirectory implements Workload {
    private static final Cells CELLS = new Cells(1024);
    private static final int MODE = 0644;

    private record Name(ByteString text, Register inode, Register presence) {
        Name(String text) {
            this(
                    ByteString.copyFromUtf8(text),
                    new Register("the name " + text),
                    new Register("whether " + text + " exists"));
        }

        void found(Act act, long number) {
            inode.read(act, number);
            presence.read(act, number == 0 ? 0 : 1);
        }
    }

    private final World world;
    private final long directory;
    private final List<Name> names =
            Stream.of("a", "b", "c", "d").map(Name::new).toList();
    private final Map<Long, Act> filled = new HashMap<>();

    SharedDirectory(World world, long directory) {
        this.world = world;
        this.directory = directory;
    }

    @Override
    public CompletableFuture<?> step(Program program) {
        Name name = world.time.anyOf(names);
        return switch (world.below(10)) {
            case 0, 1, 2 ->
                lookup(program, name).thenCompose(found -> found == 0 ? create(program, name) : Futures.done());
            case 3, 4 -> remove(program, name);
            case 5 -> replace(program, name);
            case 6 -> audit(program).thenCompose(_ -> replace(program, name));
            case 7 -> lookup(program, name).thenCompose(found -> readBack(program, found));
            default -> lookup(program, name);
        };
    }

    @Override
    public CompletableFuture<?> audit(Program program) {
        Act act = program.begin("list");
        return program.end(act, program.kernel.tree.list(directory, ByteString.EMPTY))
                .thenAccept(listed -> {
                    Map<ByteString, Long> inodes = new HashMap<>();
                    listed.children().forEach(child -> inodes.put(child.name(), Kernel.numberOf(child.found())));
                    names.forEach(name -> name.found(act, inodes.getOrDefault(name.text(), 0L)));
                });
    }

    @Override
    public void check() {
        for (Name name : names) {
            name.inode().check(world);
            name.inode().checkDistinctValues(world);
            name.presence().check(world);
        }
    }

    @Override
    public boolean deletesOpenFiles() {
        return true;
    }

    private CompletableFuture<Long> lookup(Program program, Name name) {
        Act act = program.begin("lookup of " + name.text().toStringUtf8());
        return program.end(act, program.kernel.lookup(directory, name.text())).thenApply(found -> {
            name.found(act, found);
            return found;
        });
    }

    private CompletableFuture<Void> create(Program program, Name name) {
        Act act = program.begin("create of " + name.text().toStringUtf8());
        return program.end(act, startCreate(program, name.text()), ErrorCode.EEXIST)
                .whenComplete((file, thrown) -> {
                    if (thrown == null) {
                        name.presence().read(act, file == null ? 1 : 0);
                    }
                    if (thrown != null || file != null) {
                        name.inode().wrote(act, file == null ? Register.UNKNOWN : file.inode());
                        name.presence().wrote(act, 1);
                    }
                })
                .thenCompose(file -> {
                    if (file == null) {
                        return Futures.done();
                    }
                    program.owe(act);
                    return fill(program, file);
                });
    }

    private CompletableFuture<FileHandle> startCreate(Program program, ByteString name) {
        return program.kernel
                .change(directory, () -> program.kernel.tree.create(Program.USER, directory, name, MODE, true, false))
                .thenApply(created -> program.adopt(created.handle()));
    }

    /** The file may lose its name meanwhile, and is purged under a client that is out of touch. */
    private CompletableFuture<Void> fill(Program program, FileHandle file) {
        Act write = program.begin("write");
        program.owe(write);
        return program.end(write, file.write(0, CELLS.encode(1, _ -> file.inode())))
                .thenCompose(
                        _ -> program.machine.delay(world.time.upTo(world.time.chance(0.2) ? 2 * SECOND : 5 * MILLI)))
                .thenCompose(_ -> program.close())
                .thenRun(() -> filled.put(file.inode(), write));
    }

    private CompletableFuture<?> remove(Program program, Name name) {
        Act act = program.begin("remove of " + name.text().toStringUtf8());
        CompletableFuture<Boolean> call = program.kernel.change(
                directory,
                () -> program.kernel
                        .tree
                        .remove(Program.USER, directory, name.text(), Remove.Expect.FILE)
                        .thenApply(_ -> true));
        return program.end(act, call, ErrorCode.ENOENT).whenComplete((removed, thrown) -> {
            if (thrown == null) {
                name.presence().read(act, removed == null ? 0 : 1);
            }
            if (removed != null) {
                program.kernel.confirm(act);
            }
            if (thrown != null || removed != null) {
                name.inode().wrote(act, 0);
                name.presence().wrote(act, 0);
            }
        });
    }

    private CompletableFuture<?> replace(Program program, Name name) {
        Act creation = program.begin("create of a draft");
        ByteString draft = ByteString.copyFromUtf8("draft" + creation.start);
        Rename rename = Rename.newBuilder()
                .setFrom(Locations.of(directory, draft))
                .setTo(Locations.of(directory, name.text()))
                .setReplace(true)
                .build();
        return program.end(creation, startCreate(program, draft))
                .thenCompose(file -> fill(program, file).thenCompose(_ -> {
                    Act act = program.begin("rename to " + name.text().toStringUtf8());
                    name.inode().wrote(act, file.inode());
                    name.presence().wrote(act, 1);
                    return program.end(
                                    act,
                                    program.kernel.change(
                                            directory, () -> program.kernel.tree.rename(Program.USER, rename)))
                            .thenRun(() -> program.kernel.confirm(act));
                }));
    }

    private CompletableFuture<Void> readBack(Program program, long inode) {
        if (!filled.containsKey(inode) || !filled.get(inode).durable) {
            return Futures.done();
        }
        CompletableFuture<FileHandle> opening =
                program.kernel.tree.open(inode, false, false).thenApply(program::adopt);
        return program.end(program.begin("open of " + inode), opening, ErrorCode.ESTALE)
                .thenCompose(file -> file == null
                        ? Futures.done()
                        : program.machine
                                .delay(world.time.upTo(world.time.chance(0.2) ? 2 * SECOND : 5 * MILLI))
                                .thenCompose(
                                        _ -> program.end(program.begin("read"), program.kernel.read(file, CELLS, 0, 2)))
                                .thenAccept(found -> world.require(
                                        Arrays.equals(found, new long[] {inode}),
                                        "%s found %s",
                                        program,
                                        Arrays.toString(found))))
                .thenCompose(_ -> Futures.dropResult(program.close()));
    }
}
