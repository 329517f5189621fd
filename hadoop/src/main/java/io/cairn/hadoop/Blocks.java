package io.cairn.hadoop;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.FileLocation;
import io.cairn.client.FileLocation.Site;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.BlockLocation;

/** A file's objects as Hadoop's blocks, on the hosts that a scheduler knows. Any thread may call it. */
final class Blocks {
    private final Cairn cairn;
    private final Map<Site, Host> hosts = new ConcurrentHashMap<>();

    /** The three ways in which a block location names one node. */
    private record Host(String address, String name, String topology) {}

    Blocks(Cairn cairn) {
        this.cairn = cairn;
    }

    /**
     * The blocks that a range touches. A hole's have no host. In a striped file, a block is given the hosts of one of
     * the objects that it is spread over.
     */
    BlockLocation[] of(CairnPath path, long size, long start, long length) throws IOException {
        if (start >= size) {
            return new BlockLocation[0];
        }
        Map<Long, List<String>> nodes = new HashMap<>();
        FileLocation location = cairn.locate(path);
        location.objects().forEach(object -> nodes.put(object.index(), object.nodes()));
        long blockSize = cairn.policy(path).objectSize().orElseThrow();
        long last = start + Math.max(0, Math.min(length, size - start) - 1);
        List<BlockLocation> blocks = new ArrayList<>();
        for (long index = start / blockSize; index <= last / blockSize; index++) {
            List<Host> holders = hostsOf(nodes.getOrDefault(index, List.of()), location);
            blocks.add(new BlockLocation(
                    holders.stream().map(Host::address).toArray(String[]::new),
                    holders.stream().map(Host::name).toArray(String[]::new),
                    holders.stream().map(Host::topology).toArray(String[]::new),
                    index * blockSize,
                    Math.min(blockSize, size - index * blockSize)));
        }
        return blocks.toArray(BlockLocation[]::new);
    }

    private List<Host> hostsOf(List<String> nodes, FileLocation location) throws UnknownHostException {
        List<Host> holders = new ArrayList<>();
        for (String node : nodes) {
            Site site = Objects.requireNonNull(location.sites().get(node));
            if (!hosts.containsKey(site)) {
                hosts.put(site, hostOf(site));
            }
            holders.add(hosts.get(site));
        }
        return holders;
    }

    private static Host hostOf(Site site) throws UnknownHostException {
        InetAddress host = InetAddress.getByName(site.host());
        String address = host.getHostAddress() + ":" + site.port();
        String rack = site.rack().isEmpty() ? "default-rack" : site.rack();
        return new Host(address, host.getHostName(), "/" + rack + "/" + address);
    }
}
