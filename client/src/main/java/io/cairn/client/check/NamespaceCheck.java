package io.cairn.client.check;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.ListDirectory;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Page;
import io.cairn.protocol.wire.ScannedInode;
import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** Checks that an inode has as many names as links, and that the root reaches it. */
final class NamespaceCheck {
    private static final int MAX_REMEMBERED = 1 << 16;

    private final Inodes inodes;
    private final Set<Long> reachedDirectories = new HashSet<>();

    NamespaceCheck(Inodes inodes) {
        this.inodes = inodes;
    }

    /** What is wrong with the inode, if anything. */
    Optional<String> faultOf(ScannedInode inode) throws IOException {
        Attributes attributes = inode.getAttributes();
        boolean directory = attributes.getType() == Attributes.Type.DIRECTORY;
        int expected = directory ? 1 : attributes.getLinks();
        if (inode.getNames() == 0 && attributes.getLinks() == 0) {
            return Optional.of("its record is missing");
        }
        if (inode.getNames() != expected) {
            return Optional.of("it has %d names, but should have %d".formatted(inode.getNames(), expected));
        }
        if (!isReachable(inode)) {
            return Optional.of("no path leads to it from the root");
        }
        return directory ? faultOfDirectory(inode) : Optional.empty();
    }

    private boolean isReachable(ScannedInode inode) throws IOException {
        if (reachedDirectories.contains(inode.getDirectory())) {
            return true;
        }
        Optional<ByteString> path = inodes.pathOf(Inodes.numberOf(inode));
        if (path.isPresent() && path.get().isEmpty()) {
            return false;
        }
        if (reachedDirectories.size() == MAX_REMEMBERED) {
            reachedDirectories.clear();
        }
        if (path.isPresent()) {
            reachedDirectories.add(inode.getDirectory());
        }
        return true;
    }

    private Optional<String> faultOfDirectory(ScannedInode directory) throws IOException {
        long number = Inodes.numberOf(directory);
        long expected;
        try {
            expected = 2 + countSubdirectories(number);
        } catch (CairnException e) {
            return switch (e.code()) {
                case ESTALE, ENOENT -> Optional.empty();
                case EIO -> Optional.of("one of its entries names an inode that is missing");
                default -> throw e;
            };
        }
        int links = directory.getAttributes().getLinks();
        // A listing is no snapshot, so the count is believed only if the directory has not changed.
        return links == expected || !inodes.find(number).equals(Optional.of(directory))
                ? Optional.empty()
                : Optional.of("its link count is %d, but should be %d".formatted(links, expected));
    }

    private long countSubdirectories(long directory) throws IOException {
        ListDirectory.Builder list = ListDirectory.newBuilder().setLocation(Locations.of(directory));
        long count = 0;
        while (true) {
            Page page = Futures.await(
                            inodes.metadata().ask(MetadataRequest.newBuilder().setList(list)))
                    .getPage();
            count += page.getEntriesList().stream()
                    .filter(entry -> entry.getAttributes().getType() == Attributes.Type.DIRECTORY)
                    .count();
            if (!page.getMore()) {
                return count;
            }
            list.setAfter(page.getEntries(page.getEntriesCount() - 1).getName());
        }
    }
}
