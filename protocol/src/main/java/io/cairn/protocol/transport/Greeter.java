package io.cairn.protocol.transport;

import io.cairn.protocol.tls.NodeCertificate;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import javax.net.ssl.SSLException;

/** Tells from a connection's first byte whether it is TLS, and then leaves the pipeline. */
final class Greeter extends ChannelInboundHandlerAdapter {
    private static final byte TLS_HANDSHAKE = 22;

    private final NodeCertificate certificate;
    private final Runnable onEncrypted;

    Greeter(NodeCertificate certificate, Runnable onEncrypted) {
        this.certificate = certificate;
        this.onEncrypted = onEncrypted;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf first = (ByteBuf) message;
        ChannelPipeline pipeline = context.pipeline();
        pipeline.remove(this);
        try {
            if (first.getByte(first.readerIndex()) == TLS_HANDSHAKE) {
                Encryption.add(context.channel(), certificate.newHandler(EventLoops.BUFFERS));
                onEncrypted.run();
            }
            pipeline.fireChannelRead(first);
        } catch (SSLException e) {
            first.release();
            pipeline.fireExceptionCaught(new IllegalStateException(e));
        }
    }
}
