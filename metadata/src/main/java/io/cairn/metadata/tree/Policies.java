package io.cairn.metadata.tree;

import static io.cairn.protocol.wire.ErrorCode.EINVAL;
import static io.cairn.protocol.wire.ErrorCode.ENOTDIR;
import static io.cairn.protocol.wire.ErrorCode.EPERM;

import io.cairn.metadata.access.Caller;
import io.cairn.metadata.access.PathWalk;
import io.cairn.metadata.content.Contents;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.Limits;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.Layouts;
import io.cairn.protocol.map.Pools;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Erasure;
import io.cairn.protocol.wire.GetPolicy;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.Policy;
import io.cairn.protocol.wire.SetPolicy;
import java.math.BigInteger;
import java.util.List;

/** What directories say about the files below them. Each field comes from the nearest directory that sets it. */
public final class Policies {
    private static final Policy DEFAULT = Policy.newBuilder()
            .setReplicas(Defaults.REPLICAS)
            .setObjectSize(Defaults.OBJECT_SIZE)
            .setStripe(Policy.Stripe.newBuilder().setCount(1))
            .setTrashSeconds(Defaults.TRASH_SECONDS)
            .setQuotaBytes(0)
            .setMaxFiles(0)
            .setPin(0)
            .build();

    private final Tree tree;
    private final PathWalk paths;

    public Policies(Tree tree, PathWalk paths) {
        this.tree = tree;
        this.paths = paths;
    }

    /** For a file that is made in the directory now. */
    public Layout layoutIn(Inode directory) throws Refusal {
        Layout.Builder layout = layoutOf(inherited(directory)).toBuilder();
        if (layout.getStripeCount() > 1) {
            // The two may come from different directories, which no check has seen together.
            BigInteger size = BigInteger.valueOf(layout.getObjectSize());
            layout.setStripeUnit(
                    size.gcd(BigInteger.valueOf(layout.getStripeUnit())).intValue());
        }
        return layout.build();
    }

    /** Whether the directory, or one above it, says how safe data is to be. */
    public boolean choosesRedundancy(Inode directory) throws Refusal {
        Policy policy = chosen(directory);
        return policy.hasReplicas() || policy.hasErasure();
    }

    public Policy get(GetPolicy request) throws Refusal {
        Inode inode = paths.find(request.getLocation(), true);
        return inode.isDirectory()
                ? shown(inherited(inode), layoutIn(inode))
                : shown(inherited(inode), storedAs(inode.requireFile().content()));
    }

    public Policy set(Caller caller, TreeEditor editor, SetPolicy request) throws Refusal {
        Inode directory = paths.find(request.getLocation(), true);
        if (!directory.isDirectory()) {
            throw Refusal.of(ENOTDIR, "a policy is set on a directory, for the files that are made in it");
        }
        caller.requireOwner(directory.requireWritable());
        checkLimits(caller, request.getPolicy());
        EntryRecord.Builder changed = directory.stored().toBuilder();
        changed.setPolicy(changed(changed.getPolicy(), request));
        changed.getAttributesBuilder().setCtime(editor.now());
        Inode draft = directory.with(changed);
        Layout layout = layoutOf(inherited(draft));
        Contents.checkLayout(layout);
        editor.save(draft);
        return shown(inherited(draft), layout);
    }

    private static void checkLimits(Caller caller, Policy policy) throws Refusal {
        if ((policy.hasQuotaBytes() || policy.hasMaxFiles()) && !Audience.ADMINISTRATORS.includes(caller.identity())) {
            throw Refusal.of(EPERM, "only an administrator may set or remove a quota");
        }
        if (policy.hasPin() && !Audience.ADMINISTRATORS.includes(caller.identity())) {
            throw Refusal.of(EPERM, "only an administrator may set or remove a pin");
        }
        if (policy.hasReplicas() && (policy.getReplicas() < 1 || policy.getReplicas() > Pools.MAX_REPLICAS)) {
            throw Refusal.of(EINVAL, "the replica count must be from 1 to " + Pools.MAX_REPLICAS);
        }
        if (isCoded(policy)) {
            try {
                Code.of(policy.getErasure());
            } catch (CairnException e) {
                throw Refusal.of(e);
            }
        }
        if (policy.getQuotaBytes() < 0 || policy.getMaxFiles() < 0) {
            throw Refusal.of(EINVAL, "a quota cannot be negative");
        }
        if (Long.compareUnsigned(policy.getTrashSeconds(), Limits.TRASH_TIME.toSeconds()) > 0) {
            throw Refusal.of(EINVAL, "the trash keeps things for at most " + Limits.TRASH_TIME.toDays() + " days");
        }
    }

    private static Policy without(Policy own, List<SetPolicy.Part> parts) throws Refusal {
        Policy.Builder policy = own.toBuilder();
        for (SetPolicy.Part part : parts) {
            switch (part) {
                case REDUNDANCY -> policy.clearReplicas().clearErasure();
                case OBJECT_SIZE -> policy.clearObjectSize();
                case STRIPE -> policy.clearStripe();
                case TRASH -> policy.clearTrashSeconds();
                case UNRECOGNIZED -> throw Refusal.of(EINVAL, "unknown part of a policy");
            }
        }
        return policy.build();
    }

    private static Policy changed(Policy own, SetPolicy request) throws Refusal {
        Policy.Builder policy = overlay(request.getPolicy(), without(own, request.getInheritList())).toBuilder();
        if (policy.getQuotaBytes() == 0) {
            policy.clearQuotaBytes();
        }
        if (policy.getMaxFiles() == 0) {
            policy.clearMaxFiles();
        }
        if (policy.getPin() == 0) {
            policy.clearPin();
        }
        return policy.build();
    }

    private Policy inherited(Inode directory) throws Refusal {
        return overlay(chosen(directory), DEFAULT);
    }

    private Policy chosen(Inode directory) throws Refusal {
        Inode current = directory;
        Policy policy = current.stored().getPolicy();
        while (current.place().directory() > 0) {
            current = tree.parentOf(current);
            if (current.stored().hasPolicy()) {
                policy = overlay(policy, current.stored().getPolicy());
            }
        }
        return policy;
    }

    private static Policy overlay(Policy near, Policy far) {
        Policy.Builder policy = far.toBuilder().mergeFrom(near);
        if (near.hasStripe()) {
            policy.setStripe(near.getStripe());
        }
        if (near.hasErasure() || near.hasReplicas()) {
            policy.setErasure(near.getErasure());
        }
        return policy.build();
    }

    private static boolean isCoded(Policy policy) {
        return !policy.getErasure().equals(Erasure.getDefaultInstance());
    }

    /** Frozen objects may lag behind the layout, and the first of them speaks for all. */
    private static Layout storedAs(Content content) {
        Layout.Builder layout = content.getLayout().toBuilder().clearCode();
        int pool = content.getSharedCount() == 0
                ? layout.getPool()
                : content.getShared(0).getPool();
        return (Code.isCoded(pool) ? layout.setCode(pool) : layout.setPool(pool)).build();
    }

    private static Layout layoutOf(Policy policy) {
        Layout.Builder layout = Layout.newBuilder()
                .setPool(Pools.withReplicas(policy.getReplicas()))
                .setObjectSize(policy.getObjectSize());
        if (isCoded(policy)) {
            layout.setCode(
                    new Code(policy.getErasure().getData(), policy.getErasure().getParity()).pool());
        }
        Policy.Stripe stripe = policy.getStripe();
        if (Integer.toUnsignedLong(stripe.getCount()) > 1) {
            layout.setStripeUnit(stripe.getUnit()).setStripeCount(stripe.getCount());
        }
        return layout.build();
    }

    private static Policy shown(Policy inherited, Layout layout) {
        return inherited.toBuilder()
                .setReplicas(Pools.replicasOf(layout.getPool()))
                .setErasure(Code.of(layout.getCode()).toErasure())
                .setObjectSize(layout.getObjectSize())
                .setStripe(
                        Policy.Stripe.newBuilder().setUnit(Layouts.unit(layout)).setCount(Layouts.count(layout)))
                .build();
    }
}
