"""Resolvers turn scored pairs into links between two tables, or clusters within one."""

from linkagekit.resolvers._base import Resolver
from linkagekit.resolvers._clusters import AverageLinkage, ConnectedComponents
from linkagekit.resolvers._links import ManyToMany, ManyToOne, OneToOne, compete

__all__ = [
    "AverageLinkage",
    "ConnectedComponents",
    "ManyToMany",
    "ManyToOne",
    "OneToOne",
    "Resolver",
    "compete",
]
