package io.cairn.protocol.auth;

import io.cairn.protocol.map.ClusterMap;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The nodes that a credential's holder last saw, in a file beside it, so that it outlasts the nodes that it names. They
 * are only hints: a node must prove itself wherever its address came from.
 */
public final class KnownNodes {
    private static final String KIND = "list of nodes";
    private static final int ENOUGH = 16;

    private final Path file;
    private final String cluster;
    private Set<String> known;

    /** For a credential that {@link #load} has read from this file. */
    public KnownNodes(Path credentialFile, Credential credential) {
        this.file = beside(credentialFile);
        this.cluster = credential.cluster();
        this.known = textsOf(credential.nodes());
    }

    /** The credential in a file, with the nodes that were last seen before its own. */
    public static Credential load(Path credentialFile) throws IOException {
        Credential credential = Credential.load(credentialFile);
        try {
            List<InetSocketAddress> seen = KeyFile.read(
                    beside(credentialFile),
                    KIND,
                    values -> values.get("cluster").equals(credential.cluster())
                            ? Addresses.parseAll(values.get("nodes"))
                            : List.of());
            return credential.withNodes(Stream.concat(seen.stream(), credential.nodes().stream())
                    .distinct()
                    .toList());
        } catch (IOException noHints) {
            return credential;
        }
    }

    /** Enough of a map's nodes to find the cluster by, with those that are up first. */
    public static List<InetSocketAddress> of(ClusterMap map) {
        return map.nodes().values().stream()
                .sorted(Comparator.comparing(node -> !node.getUp()))
                .limit(ENOUGH)
                .map(node -> InetSocketAddress.createUnresolved(node.getHost(), node.getPort()))
                .toList();
    }

    /** Writes the file if the map has new addresses, and the directory allows it. */
    public synchronized void note(ClusterMap map) {
        List<InetSocketAddress> nodes = of(map);
        if (!known.containsAll(textsOf(nodes))) {
            known = textsOf(nodes);
            try {
                KeyFile.write(file, KIND, Map.of("cluster", cluster, "nodes", Addresses.printAll(nodes)));
            } catch (IOException e) {
                System.getLogger(KnownNodes.class.getName()).log(Level.DEBUG, "Cannot note the cluster's nodes", e);
            }
        }
    }

    private static Set<String> textsOf(List<InetSocketAddress> nodes) {
        return nodes.stream().map(Addresses::print).collect(Collectors.toSet());
    }

    private static Path beside(Path credentialFile) {
        return credentialFile.resolveSibling(credentialFile.getFileName() + ".nodes");
    }
}
