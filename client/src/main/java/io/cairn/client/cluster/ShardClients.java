package io.cairn.client.cluster;

import io.cairn.protocol.transport.Dialer;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** A client for each metadata shard that has been used. */
final class ShardClients {
    private final Map<Integer, ShardClient> clients = new ConcurrentHashMap<>();
    private final ClientLoop loop;
    private final Retrier retrier;
    private final Dialer dialer;
    private final MapCache maps;
    private final boolean staleOk;

    ShardClients(ClientLoop loop, Retrier retrier, Dialer dialer, MapCache maps, boolean staleOk) {
        this.loop = loop;
        this.retrier = retrier;
        this.dialer = dialer;
        this.maps = maps;
        this.staleOk = staleOk;
        loop.every(ShardClient.RENEWAL_PERIOD, () -> clients.values().forEach(ShardClient::renewOrClose));
    }

    ShardClient get(int shard) {
        ShardClient known = clients.get(shard);
        return known != null
                ? known
                : clients.computeIfAbsent(
                        shard, id -> new ShardClient(id, loop, retrier, new ShardLeader(id, dialer, maps), staleOk));
    }

    boolean isInMap(int shard) {
        boolean known = maps.current().shards().containsKey(shard);
        if (!known) {
            maps.refresh();
        }
        return known;
    }

    CompletableFuture<Void> close() {
        return Futures.all(clients.values().stream().map(ShardClient::close).toList());
    }
}
