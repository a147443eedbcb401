//! The interface's IPv4 address: the card's, or one from DHCP.

use defmt::Display2Format;
use scotopic_protocol::identity::StaticAddress;
use smoltcp::iface::{Interface, SocketHandle, SocketSet};
use smoltcp::socket::dhcpv4::{Event, Socket};
use smoltcp::wire::IpCidr;

pub const PORT: u16 = 443;

pub struct Addressing {
    dhcp: Option<SocketHandle>,
}

impl Addressing {
    pub fn new(address: Option<StaticAddress>, interface: &mut Interface, sockets: &mut SocketSet) -> Self {
        assign(interface, address);
        Self { dhcp: address.is_none().then(|| sockets.add(Socket::new())) }
    }

    /// Follows the lease.
    pub fn poll(&self, interface: &mut Interface, sockets: &mut SocketSet) {
        let lease = match self.dhcp.and_then(|handle| sockets.get_mut::<Socket>(handle).poll()) {
            None => return,
            Some(Event::Deconfigured) => None,
            Some(Event::Configured(lease)) => Some(StaticAddress {
                address: lease.address.address(),
                prefix_bits: lease.address.prefix_len(),
                gateway: lease.router,
            }),
        };
        // A server's word is input like any other, and smoltcp panics on some addresses.
        let usable = |lease: StaticAddress| {
            [lease, StaticAddress { gateway: None, ..lease }].into_iter().find(|it| it.check().is_ok())
        };
        let lease = lease.and_then(usable);
        if lease.is_none() {
            defmt::info!("waiting for an address from DHCP");
        }
        assign(interface, lease);
    }
}

fn assign(interface: &mut Interface, address: Option<StaticAddress>) {
    interface.update_ip_addrs(|addresses| {
        addresses.clear();
        addresses.extend(address.map(|own| IpCidr::new(own.address.into(), own.prefix_bits)));
    });
    interface.routes_mut().remove_default_ipv4_route();
    if let Some(own) = address {
        // The table has room for this one route.
        _ = own.gateway.map(|gateway| interface.routes_mut().add_default_ipv4_route(gateway));
        // The emulator waits for this line.
        defmt::info!("listening on {}:{}", Display2Format(&own.address), PORT);
    }
}
