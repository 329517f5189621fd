package io.cairn.client;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.auth.JoinToken;
import io.cairn.protocol.auth.KnownNodes;
import io.cairn.protocol.auth.Secret;
import io.cairn.protocol.wire.AddUser;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.Invite;
import io.cairn.protocol.wire.ListUsers;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.RevokeUser;
import io.cairn.protocol.wire.TrustReply;
import io.cairn.protocol.wire.TrustRequest;
import io.cairn.protocol.wire.Withdraw;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Who may connect to the cluster. Only an administrator may make these calls. */
public final class Users {
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Cluster cluster;

    Users(Cluster cluster) {
        this.cluster = cluster;
    }

    /**
     * Records a user, and returns the only copy of the credential. Fails with {@code EEXIST} if the name has one that is
     * not revoked.
     *
     * @param user says who the user is; its {@code request} is filled in here
     */
    public Credential add(AddUser user) throws IOException {
        AddUser.Builder request = user.toBuilder().setRequest(RANDOM.nextLong(1, Long.MAX_VALUE));
        return issue(
                "add " + user.getIdentity().getName(), TrustRequest.newBuilder().setAddUser(request));
    }

    /** Those who are not revoked, by name. */
    public List<Identity> list() throws IOException {
        return ask("list the users", TrustRequest.newBuilder().setListUsers(ListUsers.getDefaultInstance()))
                .getUsersList();
    }

    /** Returns when no live node accepts the user's credential, or has a connection open for it. */
    public void revoke(String name) throws IOException {
        ask(
                "revoke " + name,
                TrustRequest.newBuilder().setRevokeUser(RevokeUser.newBuilder().setName(name)));
    }

    /** A token with which one node can join. */
    public JoinToken invite(Duration lifetime) throws IOException {
        Invite.Builder invite = Invite.newBuilder()
                .setId(RANDOM.nextLong(1, Long.MAX_VALUE))
                .setLifetimeMillis(TimeUnit.MILLISECONDS.convert(lifetime));
        return new JoinToken(issue("invite a node", TrustRequest.newBuilder().setInvite(invite)));
    }

    /** Makes a token useless. Fails with {@code EEXIST} if a node has used it. */
    public void withdraw(JoinToken token) throws IOException {
        if (!token.cluster().equals(cluster.credential().cluster())) {
            throw new CairnException(ErrorCode.EINVAL, "cannot withdraw the token: it is for another cluster.");
        }
        Withdraw.Builder one =
                Withdraw.newBuilder().setInvitation(token.credential().claimed().getInvitation());
        ask("withdraw the token", TrustRequest.newBuilder().setWithdraw(one));
    }

    /** Makes all tokens useless that no node has used yet. */
    public void withdrawAll() throws IOException {
        ask(
                "withdraw the tokens",
                TrustRequest.newBuilder().setWithdraw(Withdraw.newBuilder().setAll(true)));
    }

    private Credential issue(String what, TrustRequest.Builder request) throws IOException {
        Credential own = cluster.credential();
        List<InetSocketAddress> nodes = KnownNodes.of(Futures.await(cluster.fetchMap()));
        TrustReply reply = ask(what, request);
        return new Credential(
                own.cluster(),
                nodes.isEmpty() ? own.nodes() : nodes,
                reply.getIdentity(),
                new Secret(reply.getSecret()),
                own.tlsOnLoopback());
    }

    private TrustReply ask(String what, TrustRequest.Builder request) throws IOException {
        try {
            return Futures.await(cluster.askAnyNode(
                    NodeRequest.newBuilder().setTrust(request).build(), TrustReply.parser()));
        } catch (CairnException e) {
            throw new CairnException(e.code(), "cannot " + what + ": " + e.getMessage());
        }
    }
}
