package io.cairn.consensus.rpc;

import org.apache.ratis.conf.Parameters;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;

/** The class that Ratis loads by name in order to find a group's {@link Wiring}. */
public final class TransportRpcType implements RpcType {
    @Override
    public String name() {
        return TransportRpcType.class.getName();
    }

    @Override
    public RpcFactory newFactory(Parameters parameters) {
        return parameters.getNonNull(name(), RpcFactory.class);
    }
}
