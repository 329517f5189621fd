package io.cairn.metadata.operation;

import com.google.protobuf.ByteString;
import io.cairn.metadata.access.Audiences;
import io.cairn.metadata.move.Orders;
import io.cairn.metadata.move.Popularity;
import io.cairn.metadata.move.Site;
import io.cairn.metadata.scope.Books;
import io.cairn.metadata.scope.Scope;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Refusal;
import io.cairn.protocol.Limits;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.MoveDirectory;
import io.cairn.protocol.wire.NameChange;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Where requests meet the balancing of shards: they order moves, and they make directories popular. */
public final class MoveSteps {
    private MoveSteps() {}

    public static Site siteOf(Scope scope) {
        Books books = scope.books();
        return new Site(
                scope.span(),
                scope.guard(),
                books.capabilities(),
                books.space(),
                books.popularity(),
                books.copies().isWatching());
    }

    static void force(Scope scope, MoveDirectory request) throws Refusal {
        Inode directory = scope.paths().find(Locations.fromRoot(request.getPath()), true);
        new Orders(siteOf(scope))
                .force(
                        directory,
                        request.getShardsList(),
                        scope.caller().identity().getName());
    }

    static void pinned(Scope scope, Inode directory) throws Refusal {
        new Orders(siteOf(scope)).pinned(directory);
    }

    /** For a request that has been decided here. */
    public static void count(Popularity popularity, Scope scope, MetadataRequest request) {
        if (isOnNames(request) && popularity.count()) {
            Place place = placeOf(scope, request);
            // A refused lookup's name may be of any length, and a split stores the name that it starts at.
            if (place != null && place.name().size() <= Limits.NAME_BYTES) {
                popularity.note(place);
            }
        }
    }

    /** The others are made of each shard, wherever the names are. */
    private static boolean isOnNames(MetadataRequest request) {
        return switch (request.getOperationCase()) {
            case OPEN_SESSION, RENEW_SESSION, CLOSE_SESSION, RENEW_LEASE, OPERATION_NOT_SET -> false;
            case RESERVE_CONTENT, RENEW_RESERVED, SCAN_INODES, SCAN_LAYERS, SCAN_TRASH -> false;
            default -> Audiences.of(request) != Audience.NODES;
        };
    }

    private static @Nullable Place placeOf(Scope scope, MetadataRequest request) {
        if (request.hasLookup()) {
            return new Place(
                    request.getLookup().getDirectory(), request.getLookup().getName());
        }
        if (!scope.changes().names().isEmpty()) {
            NameChange name = scope.changes().names().getFirst();
            return new Place(name.getDirectory(), name.getName());
        }
        Collection<Inode> inodes = scope.guard().shown().isEmpty()
                ? scope.changes().inodes()
                : scope.guard().shown();
        return inodes.stream()
                .findFirst()
                .map(inode -> inode.isDirectory() ? new Place(inode.number(), ByteString.EMPTY) : inode.place())
                .orElse(null);
    }
}
