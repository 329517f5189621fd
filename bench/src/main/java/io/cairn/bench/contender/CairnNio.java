package io.cairn.bench.contender;

import io.cairn.bench.driver.Driver;
import io.cairn.bench.driver.MountSubject;
import io.cairn.bench.rig.Site;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.util.List;
import java.util.Map;

/** Cairn through {@code java.nio.file}. As a program, it drives the cluster whose credential it is given. */
public record CairnNio(CairnCluster cluster) implements Contender {
    static void main(String[] arguments) throws IOException {
        try (FileSystem files =
                FileSystems.newFileSystem(URI.create("cairn:///"), Map.of("credential", arguments[0]))) {
            Driver.serve(new MountSubject(files.getPath("/"), () -> {}));
        }
    }

    @Override
    public void start() throws IOException {
        cluster.start();
    }

    @Override
    public void emptyTrash() throws IOException {
        cluster.emptyTrash();
    }

    @Override
    public List<String> driverArguments() {
        return Site.program(CairnNio.class, cluster.credential().toString());
    }

    @Override
    public ProcessBuilder listRoot() {
        return cluster.listRoot();
    }
}
