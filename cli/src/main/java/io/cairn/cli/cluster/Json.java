package io.cairn.cli.cluster;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.cairn.protocol.wire.ClusterStatus;
import java.util.List;

/** Parts that several reports have. */
final class Json {
    private Json() {}

    static JsonArray array(List<String> strings) {
        JsonArray array = new JsonArray();
        strings.forEach(array::add);
        return array;
    }

    static void addSpace(JsonObject json, ClusterStatus status) {
        json.addProperty("capacityBytes", status.getCapacityBytes());
        json.addProperty("usedBytes", status.getUsedBytes());
        json.addProperty("freeBytes", status.getFreeBytes());
        json.addProperty("replicas", status.getReplicas());
    }
}
